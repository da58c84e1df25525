"""What a run says about itself. Reading it needs no torch."""

from pathlib import Path

from pydantic import BaseModel, JsonValue, model_validator

from trainer.common import storage
from trainer.core.older_runs import upgraded
from trainer.errors import reading
from trainer.settings import TrainSettings

KIND = "run"
RECORD, DATASET, TEMPLATES = "run.json", "dataset", "templates.json"


class RunRecord(BaseModel):
    settings: TrainSettings
    config: dict[str, JsonValue]  # the agent's, whole, as it was when the run was trained
    own_modules: dict[str, str] = {}  # digests of the code from outside Facetalk that it ran
    dataset_fingerprint: str
    collected_templates: int
    real_turns: int = 0
    device: str
    seconds: dict[str, float]  # of training, for each part
    curves: dict[str, list[float]]  # each stage's figure on dev, round by round

    _upgraded = model_validator(mode="before")(upgraded)


def read_record(folder: Path) -> RunRecord:
    """The record of the run in `folder`, once the whole run is found undamaged."""
    storage.open_folder(folder, KIND)
    with reading(folder / RECORD):
        return RunRecord.model_validate_json((folder / RECORD).read_bytes())
