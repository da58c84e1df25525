"""Trains a run on what was collected, and measures it."""

import sqlalchemy as sa

from collector import library
from collector.accounts import audit
from collector.core.damage.finding import damage_met, in_words
from collector.core.damage.leaving_out import leaving_out_damage
from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.jobs import queue
from collector.jobs.settings import TrainingSettings
from collector.library import agents
from collector.library.finding import lock_library
from collector.library.naming import checked_name
from collector.models.jobs import ACTIVE, Job, JobKind
from collector.models.library import StoredDataset, StoredRun
from collector.sentences import exports
from trainer.common.progress import Progress
from trainer.data.ontology import Ontology
from trainer.language.templates import TemplateSet
from trainer.language.turns import Turn, as_list

MEASURED_DIALOGUES = 5000


def start_training(settings: TrainingSettings, actor: str) -> Job:
    """A new job, unless one with these very settings is under way."""
    dataset = library.find(StoredDataset, settings.dataset)
    if settings.language == "rehearsal" and not exports.versions_in_use(dataset, rehearsal=True):
        raise Refused(f"There is no rehearsal on {dataset.name} to learn from.")
    name = checked_name(StoredRun, settings.name)  # now, and not after hours of training
    lock_library(dataset)
    pinned = settings.model_dump() | {"dataset": dataset.fingerprint}
    waiting = queue.unfinished(JobKind.TRAINING)
    same = next((job for job in waiting if job.under_way and job.settings == pinned), None)
    if same is None:
        audit(actor, f"Started training {name}")
    return queue.submit(same or Job(kind=JobKind.TRAINING, name=name, settings=pinned))


def start_measuring(run: StoredRun) -> Job:
    lock_library(run)
    under_way = sa.select(Job).where(Job.run_id == run.id, Job.state.in_(ACTIVE), ~Job.cancel)
    job = db.session.scalar(under_way) or Job(kind=JobKind.EVALUATION, name=run.name, run=run)
    return queue.submit(job)


def train_run(job: Job, progress: Progress) -> Json:
    settings = TrainingSettings.model_validate(job.settings)
    progress("Gathering sentences", 0, None)
    stored = library.find(StoredDataset, settings.dataset)
    dataset, rehearsal = library.open_dataset(stored), settings.language == "rehearsal"
    templates = None
    turns: list[Turn] = []
    if settings.language != "starters" and (versions := exports.versions_in_use(stored, rehearsal)):
        scope = exports.Scope(versions, rehearsal)
        templates, turns = leaving_out_damage(lambda: _collected(scope))
    usable = [turn for turn in turns if _fits(turn, dataset.catalog.ontology)]
    damage = in_words(damage_met())
    db.session.commit()  # or the connection would sit in a transaction for hours
    progress("Gathering sentences", 1, None)
    progress("Tracker", 0, None)  # the default tracker reports no rounds

    out = queue.scratch_of(job) / "run"
    run = agents.train(dataset, out, settings.for_trainer, templates, progress, usable)
    figures = _figures(agents.Loaded(run), progress)
    job.run = library.add_run(out, settings.name, rehearsal)  # in use, until the job has ended
    job.run.figures = figures
    unfit = len(turns) - len(usable)
    note = f"Turns left out, as this version of the dataset lacks their values: {unfit:,}."
    return {"message": f"{note * bool(unfit)} {damage}".strip() or None}


def measure_run(job: Job, progress: Progress) -> Json:
    assert job.run
    job.run.figures = _figures(agents.in_memory(agents.folder_of(job.run)), progress)
    return {}


def _collected(scope: exports.Scope) -> tuple[TemplateSet, list[Turn]]:
    templates = exports.template_set(scope)
    return templates, list(map(Turn.model_validate, exports.accepted_turns(scope).rows))


def _fits(turn: Turn, ontology: Ontology) -> bool:
    """A sentence written for another version may name a bin or a facet that is gone."""
    stated = (turn.exclude | turn.inform).items()
    values = {(facet, value) for facet, said in stated for value in as_list(said)}
    facets = {*turn.acts, *turn.requested}
    return values <= ontology.value_index.keys() and facets <= ontology.facet_index.keys()


def _figures(loaded: agents.Loaded, progress: Progress) -> Json:
    progress("Measuring", 0, None)
    figures = loaded.run.evaluate(dialogues=MEASURED_DIALOGUES)
    progress("Measuring", 1, None)
    return figures
