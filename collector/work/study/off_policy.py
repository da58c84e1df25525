"""How a run would have done with a study's people, from its log."""

import itertools
from collections.abc import Container, Iterator
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from collector.core.database import db
from collector.core.errors import Refused
from collector.library import agents
from collector.models.library import StoredRun
from collector.models.studies import Arm, Dialogue, Study, StudyTurn
from collector.models.tasks import Task
from collector.work.study.measures import LABELS, Figure
from collector.work.study.outcomes import dialogues_of, outcomes, returns
from collector.work.study.replies import facet_of
from collector.work.study.results import FEW_WORKERS
from trainer.evaluation.off_policy import ESTIMATORS, Weights
from trainer.evaluation.statistics import Estimate

MOST_UNSUPPORTED = 0.05  # of the run's dialogues; intervals widen to allow for up to this share
FEW_DIALOGUES = 30  # effective ones
WEIGHT_TOLERANCE = 0.2
MEASURES = LABELS | {"listed_return": "Return if a listed target is picked"}

Outcomes = dict[str, tuple[ArrayLike, tuple[float, float]]]


@dataclass(frozen=True)
class OffPolicy:
    run: str
    agents: list[str]  # whose dialogues were used
    dialogues: int
    matching: int  # in which the run would have taken every logged action
    effective_size: float
    mean_weight: float  # near 1 where the log is large enough
    clip: float
    unsupported: float  # the share of the run's dialogues that the log cannot show
    measures: dict[str, str]  # name -> what it is called
    estimators: dict[str, str]
    estimates: dict[str, dict[str, Figure]]  # measure -> estimator -> its figure
    notes: list[str]


def estimate_run(study: Study, stored: StoredRun, clip: float | None = None) -> OffPolicy:
    every = replayed(study, stored)
    shares = every.groupby("agent", sort=False)["unsupported"].mean().clip(upper=1)
    table = every[every["agent"].map(shares) <= MOST_UNSUPPORTED]
    if table.empty:
        cause = (
            "Those agents held a facet to be known that it would still ask about."
            if study.explore
            else "They did not explore: create a study with --explore."
        )
        raise Refused(
            f"The log gives “{stored.name}” no support: in {shares.min():.0%} or more of its "
            f"dialogues it would take an action that the study's agents could not. {cause}"
        )
    if not table["weight"].any():
        raise Refused(
            f"“{stored.name}” would have acted otherwise in all {len(table):,} logged dialogues, "
            "so they say nothing of it. It takes a larger study."
        )
    unsupported, matching = float(table["unsupported"].mean()), table[table["weight"] > 0]
    weights = Weights.of(table["weight"], table["worker"], clip, unsupported)
    measures = _measures(study, table)
    unused = shares.index[shares > MOST_UNSUPPORTED].tolist()
    return OffPolicy(
        run=stored.name,
        agents=table["agent"].unique().tolist(),
        dialogues=len(table),
        matching=len(matching),
        effective_size=weights.effective_size,
        mean_weight=float(weights.ratios.mean()),
        clip=weights.clip,
        unsupported=unsupported,
        measures={name: MEASURES[name] for name in measures},
        estimators=ESTIMATORS,
        estimates={
            name: {
                estimator: _figure(found, matching)
                for estimator, found in weights.estimates(column, limits).items()
            }
            for name, (column, limits) in measures.items()
        },
        notes=list(_notes(study, stored, matching, weights, unused)),
    )


def _measures(study: Study, table: pd.DataFrame) -> Outcomes:
    """Each outcome under the run, and its limits.

    A list is an action that no study explores. The target's place in another list is known all
    the same, but not whether the person would have picked it.
    """
    rules, rate = study.rules, (0, 1)
    talk, ends = [0, (rules.max_turns - 1) * rules.turn_reward], [rules.quit_reward, *study.rewards]
    earned = min(talk) + min(ends), max(talk) + max(ends)
    picked: Outcomes = {
        "average_return": (table["return"], earned),
        "success_rate": (table["success"], rate),
    }
    return (picked if table["same_list"].all() else {}) | {
        "listed_rate": (table["rank"].notna(), rate),
        "listed_return": (returns(study, table["turns"], table["rank"]), earned),
        "average_turns": (table["turns"], (1, rules.max_turns)),
        "left_rate": (table["left"], rate),
    }


def _figure(found: Estimate, matching: pd.DataFrame) -> Figure:
    if matching["worker"].nunique() > 1 and found.high - found.low > 1e-9:
        return Figure(found.mean, len(matching), found.low, found.high)
    return Figure(found.mean, len(matching))


def _notes(
    study: Study, stored: StoredRun, matching: pd.DataFrame, weights: Weights, unused: list[str]
) -> Iterator[str]:
    if other_lists := (~matching["same_list"]).sum():
        yield (
            f"In {other_lists:,} of the {len(matching):,} matching dialogues its list is not the "
            "one that was shown. Nobody picked from its lists, so success and return cannot be "
            "estimated. The figures for a listed target are upper bounds on them."
        )
    if weights.effective_size < FEW_DIALOGUES or matching["worker"].nunique() < FEW_WORKERS:
        yield "So few dialogues or workers carry the weight that the truth may be far from these."
    if abs(weights.ratios.mean() + weights.unsupported - 1) > WEIGHT_TOLERANCE:
        yield (
            f"The weights average {weights.ratios.mean():.2f}, not 1: the log holds too few or too "
            "many of this run's rarer dialogues, so all three estimates may be off."
        )
    if unused:
        yield f"Left out for lack of support: the dialogues of {', '.join(unused)}."
    if weights.unsupported:
        yield (
            f"In {weights.unsupported:.1%} of its dialogues it would take an action that the "
            "study's agents could not. The estimates are of the rest, and the intervals allow for "
            "any outcome of those."
        )
    is_new = stored.id not in [arm.run_id for arm in study.arms]
    if is_new and (stored.record.real_turns or stored.record.collected_templates):
        yield (
            "It learned from collected language. If any came from this study, it has seen these "
            "messages before, and the estimates flatter it."
        )


def replayed(study: Study, stored: StoredRun) -> pd.DataFrame:
    """The dialogues that count, each with the fields of its `Replay`."""
    _check(study, stored)
    table = outcomes(study).query("counted").drop(columns="rank")
    if table.empty:
        raise Refused("No dialogue of this study has ended yet.")

    logs = ((arm.run, dict(_logged(arm, table.index))) for arm in study.arms)
    replays = agents.replay(stored, study.rules, logs)
    return table.join(pd.DataFrame.from_dict(replays, orient="index"), how="inner")


def _check(study: Study, stored: StoredRun) -> None:
    if study.rules.game.several_lists or stored.record.settings.user.game.several_lists:
        raise Refused(
            "A yes-no dialogue goes on after a list, and no study explores lists, so the log "
            "gives another agent no support."
        )
    if stored.record.dataset_fingerprint != study.campaign.dataset.fingerprint:
        raise Refused(
            f"“{stored.name}” was trained on another dataset than the study's, or on another "
            "version of it."
        )


def _logged(arm: Arm, counted: Container[int]) -> Iterator[tuple[int, agents.Log]]:
    user, target = (Task.content[key].as_string() for key in ("user", "item"))
    query = (
        dialogues_of(arm.study, Dialogue.id, user, target, Dialogue.items, StudyTurn)
        .join(Task, Task.id == Dialogue.task_id)
        .join(StudyTurn, StudyTurn.dialogue_id == Dialogue.id)
        .where(Arm.id == arm.id, StudyTurn.action.is_not(None))
        .order_by(Dialogue.id, StudyTurn.number)
    )
    for (number, user, target, cards), rows in itertools.groupby(
        db.session.execute(query).all(), lambda row: row[:4]
    ):
        if number in counted:
            turns = [turn for *_, turn in rows]
            said = [(t.text, t.question, (t.requested,) if t.requested else ()) for t in turns]
            asked = [facet_of(turn.action) for turn in turns]
            chances = [{facet_of(name): p for name, p in turn.chances.items()} for turn in turns]
            items = [card["id"] for card in cards]
            yield number, agents.Log(user, target, items, said, asked, chances)
