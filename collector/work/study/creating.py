"""Creates a study, and the validation campaign for the turns that its agents misread."""

from collections import Counter
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from collector import library
from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.library import agents
from collector.library.agents import folder_of, rank_rewards
from collector.models.campaigns import Campaign
from collector.models.library import StoredDataset, StoredRun
from collector.models.studies import Arm, Study
from collector.models.tasks import Task
from collector.work.study.measures import figures
from collector.work.study.settings import StudySettings
from collector.work.study.targets import draw_targets, shown_of
from collector.work.validation.creating import ValidatedDraft
from trainer.core.run_record import DATASET
from trainer.data.dataset import Pairs, Split, load_dataset
from trainer.settings import USERS, UserSettings

SEED = 0  # as in `trainer evaluate`, so that it gives the same figures
NAME = "study"
LONGEST_LIST = 50


def create_study(settings: StudySettings, replaced: Campaign | None = None) -> Study:
    """A draft with its tasks. Each agent is simulated first, so a broken one is found now."""
    runs = [library.find(StoredRun, key) for key in settings.runs]
    _check_comparable(runs)
    if rehearsed := [run.name for run in runs if run.rehearsal and not settings.rehearsal]:
        raise Refused(f"“{rehearsed[0]}” learned from a rehearsal, so only a rehearsal may use it.")
    rules = _rules(settings, runs[0].record.settings.user)
    if rules.game.several_lists and settings.explore:
        raise Refused("Only agents with one list can explore: off-policy estimates need those.")

    simulations = [simulate_run(run, rules, settings.simulated_dialogues) for run in runs]
    stored = _dataset_of(runs[0])
    dataset, draft = library.open_dataset(stored), ValidatedDraft(settings, stored)
    pairs, ontology = simulations[0].targets, dataset.catalog.ontology
    contents = list(draw_targets(dataset, pairs, settings.dialogues, settings.history, draft.rng))
    if (distinct := len({each["item"] for each in contents})) < settings.dialogues_per_worker:
        raise Refused(
            f"The study has only {distinct} different targets, and no worker meets one twice. "
            "Lower the dialogues per worker, or raise the dialogues."
        )
    # Anyone can see a preview, so it shows no test pair.
    (example,) = draw_targets(dataset, dataset.pairs[Split.TRAIN], 1, settings.history, draft.rng)
    campaign = Campaign(
        **draft.shared,
        kind=NAME,
        bundle_size=settings.dialogues_per_worker,
        briefing={
            "item": ontology.item,
            "labels": {facet.name: facet.label for facet in ontology.facets},
            "example": shown_of(example),
            "practice": [],
            "multi_round": rules.game.several_lists,
        },
    )
    draft.store(
        campaign,
        [{"content": c, "target": f"{stored.name}/{c['item']}"} for c in contents],
        replaced,
    )
    study = Study(
        campaign=campaign,
        dialogues=settings.dialogues,
        stored_rules=rules.model_dump(),
        rewards=rank_rewards(rules),
        explore=settings.explore,
        questions=settings.statements,
        arms=[
            Arm(run=run, name=name, simulated=simulation.figures)
            for run, name, simulation in zip(runs, _names(runs), simulations, strict=True)
        ],
    )
    db.session.add(study)
    db.session.flush()
    return study


def find_study(study_id: int) -> Study:
    study = db.session.get(Study, study_id)
    if study is None:
        raise Refused(f"There is no study {study_id}; `study list` shows them all.")
    return study


def studies() -> list[Study]:
    return list(db.session.scalars(sa.select(Study).order_by(Study.id.desc())))


@dataclass(frozen=True)
class Simulation:
    figures: Json
    targets: Pairs  # the test pairs that it drew from


def simulate_run(stored: StoredRun, rules: UserSettings, dialogues: int) -> Simulation:
    outcomes, targets = agents.simulate(stored, rules, dialogues, SEED)
    outcomes["left"] = outcomes["rank"].isna()
    outcomes["rank"] = outcomes["rank"].where(outcomes["rank"] <= rules.list_length)
    found = {name: asdict(figure) for name, figure in figures(outcomes, "user").items()}
    return Simulation(found, targets)


def early_settings(study: Study) -> Json:
    """Of one that was made before settings were kept: what its rows show."""
    rules, as_trained = study.rules, study.arms[0].run.record.settings.user
    contents = db.session.scalars(sa.select(Task.content).filter_by(campaign_id=study.id))
    return {
        "dialogues": study.dialogues,
        "dialogues_per_worker": study.campaign.bundle_size,
        "questionnaire": bool(study.questions),
        "explore": study.explore,
        "user": "as-trained" if rules.name == as_trained.name else rules.name,
        "list_length": rules.list_length,
        "history": max(1, *(len(content["history"]) for content in contents)),
    } | ({"questions": "\n".join(study.questions)} if study.questions else {})


def _check_comparable(runs: list[StoredRun]) -> None:
    if len({run.id for run in runs}) < len(runs):
        raise Refused("A run is named twice. Choose different runs to compare.")
    for run in runs:
        if run.record.settings.user.game is not runs[0].record.settings.user.game:
            raise Refused(
                f"Of “{runs[0].name}” and “{run.name}”, only one was trained for the yes-no user, "
                "so their dialogues follow different rules."
            )
        if run.record.dataset_fingerprint != runs[0].record.dataset_fingerprint:
            raise Refused(
                f"“{runs[0].name}” and “{run.name}” were trained on different datasets, or on "
                "different versions of one, so they share no test pairs."
            )


def _rules(settings: StudySettings, as_trained: UserSettings) -> UserSettings:
    user = USERS.get(settings.user, as_trained)
    if user.game.yes_no_questions:  # a person's yes cannot be told for sure, so it costs a turn
        user = user.but(yes_reward=user.turn_reward)
    return user.but(list_length=settings.list_length or min(user.list_length, LONGEST_LIST))


def _dataset_of(run: StoredRun) -> StoredDataset:
    """A run has its own copy, which joins the library if the original is not there."""
    known = sa.select(StoredDataset).filter_by(fingerprint=run.record.dataset_fingerprint)
    stored = db.session.scalar(known)
    if stored is None:
        own = load_dataset(folder_of(run) / DATASET)
        stored = library.add_new_dataset(own, f"Dataset of {run.name}")
        db.session.commit()  # or workers would wait for this transaction while targets are drawn
    return stored


def _names(runs: list[StoredRun]) -> list[str]:
    uses = Counter(run.name for run in runs)
    return [run.name + f" ({run.fingerprint[:6]})" * (uses[run.name] > 1) for run in runs]
