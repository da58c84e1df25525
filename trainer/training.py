"""From a dataset to a run."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from trainer import runs
from trainer.common import storage
from trainer.common.progress import Progress, quietly
from trainer.core.agent import agent_for
from trainer.core.code import own_modules
from trainer.core.parts import LOG, PART, PartCache, read_log
from trainer.core.run_record import DATASET, KIND, RECORD, TEMPLATES, RunRecord
from trainer.core.tensors import DatasetTensors, choose_device
from trainer.data.dataset import Dataset
from trainer.language.templates import TemplateSet, read_templates
from trainer.language.turns import Turn
from trainer.settings import TrainSettings


def train(
    dataset: Dataset,
    out: Path | str,
    settings: TrainSettings | None = None,
    templates: TemplateSet | None = None,
    progress: Progress = quietly,
    device: str | None = None,
    parts: Path | None = None,
    turns: Sequence[Turn] = (),
) -> runs.Run:
    """Train an agent and store it in `out`, with all that it needs to be evaluated or to chat.

    Real labelled `turns` teach the tracker that talks to people.

    Finished parts wait in a folder beside `out` until the run is whole, so the same call resumes
    an interrupted one. Name `parts` to keep them there instead, and share them between runs.
    """
    out, settings = Path(out).absolute(), settings or TrainSettings()
    templates = templates or read_templates(None)
    storage.check_replaceable(out, KIND)
    folder = parts or out.with_name(f".{out.name}.parts")
    kind = agent_for(settings)
    config = kind.configure(settings)
    cache = PartCache(DatasetTensors(dataset, choose_device(device)), templates, folder, progress)
    trained = kind.fit(cache, settings) | kind.fit_for_people(cache, settings, turns)
    logs = {name: read_log(part) for name, part in trained.items()}
    record = RunRecord(
        settings=settings,
        config=config.model_dump(mode="json"),
        own_modules=own_modules(kind),
        dataset_fingerprint=dataset.fingerprint,
        collected_templates=sum(t.source == "collected" for t in templates.templates),
        real_turns=len(turns),
        device=cache.data.device.type,
        seconds={name: log.seconds for name, log in logs.items()},
        curves={stage: curve for log in logs.values() for stage, curve in log.curves.items()},
    )
    with storage.writing_folder(out, KIND) as draft:
        for name, part in trained.items():
            storage.open_folder(part, PART)
            shutil.copytree(
                part, draft / name, ignore=shutil.ignore_patterns(LOG, storage.MANIFEST)
            )
        dataset.copy_to(draft / DATASET)
        templates.save(draft / TEMPLATES)
        (draft / RECORD).write_text(record.model_dump_json(indent=1), encoding="utf-8")
    if parts is None:
        shutil.rmtree(folder)
    return runs.load_run(out, device)
