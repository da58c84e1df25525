"""What a run says about itself. Reading it needs no torch."""

from pathlib import Path

from pydantic import BaseModel

from trainer.common import storage
from trainer.errors import reading
from trainer.settings import Recipe, TrainSettings

KIND = "run"
RECORD = "run.json"


class RunRecord(BaseModel):
    settings: TrainSettings
    recipe: Recipe  # as it was when the run was trained
    dataset_fingerprint: str
    collected_templates: int
    real_turns: int = 0
    device: str
    seconds: dict[str, float]  # of training, for each part
    curves: dict[str, list[float]]  # each stage's figure on dev, round by round


def read_record(folder: Path) -> RunRecord:
    """The record of the run in `folder`, once the whole run is found undamaged."""
    storage.open_folder(folder, KIND)
    with reading(folder / RECORD):
        return RunRecord.model_validate_json((folder / RECORD).read_bytes())
