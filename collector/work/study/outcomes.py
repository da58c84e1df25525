"""How each dialogue of a study ended, and whether it counts."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from collector.core.damage.finding import check_rows
from collector.core.database import db
from collector.models.studies import ENDED, Arm, Dialogue, Stage, Study, StudyTurn
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Worker


class Ending(StrEnum):
    FOUND = "found"
    MISSED = "missed"
    LEFT = "left"
    ABANDONED = "abandoned"  # the worker went away after the agent had spoken
    INCOMPLETE = "incomplete"  # the agent never answered
    UNDER_WAY = "under way"


# Walking away is a verdict on an agent. Leaving such dialogues out would flatter a tiresome one.
COUNTED = (Ending.FOUND, Ending.MISSED, Ending.LEFT, Ending.ABANDONED)

_HELD = Lease.state == LeaseState.HELD
_UNANSWERED = Dialogue.stage.in_([Stage.WAITING, Stage.STUCK])
ENDING = sa.case(
    *((Dialogue.stage == stage, stage.value) for stage in ENDED),
    ((Dialogue.stage == Stage.STUCK) | (_UNANSWERED & ~_HELD), Ending.INCOMPLETE.value),
    (_HELD, Ending.UNDER_WAY.value),
    else_=Ending.ABANDONED.value,
).label("ending")


def dialogues_of(study: Study, *columns: Any) -> sa.Select[Any]:
    """The dialogues in which a word was said."""
    return (
        sa.select(*columns)
        .select_from(Dialogue)
        .join(Arm, Arm.id == Dialogue.arm_id)
        .join(Lease, Lease.id == Dialogue.lease_id)
        .join(Worker, Worker.id == Dialogue.worker_id)
        .where(Arm.study_id == study.id, (Dialogue.actions > 0) | _UNANSWERED)
    )


def check_dialogues(study: Study) -> None:
    """One at an unknown stage would count as abandoned."""
    others = sa.select(Arm.id).where(Arm.study_id != study.id)
    check_rows(Dialogue, Dialogue.arm_id.not_in(others))


def outcomes(study: Study, *conditions: sa.ColumnElement[bool]) -> pd.DataFrame:
    """A row for each dialogue, by its id, scored as the engine scores a simulated one.

    Its `rank` is the target's place in the first list that held it.
    """
    check_dialogues(study)
    query = dialogues_of(
        study,
        Dialogue.id.label("dialogue"),
        Arm.name.label("agent"),
        Worker.pseudonym.label("worker"),
        Worker.stopped.is_not(None).label("stopped"),
        ENDING,
        Dialogue.actions.label("turns"),
        (Dialogue.stage.in_([Stage.CHAT, Stage.LEFT])).label("left"),
        *(Dialogue.rank, Dialogue.ratings),
    ).where(*conditions)
    rows = db.session.execute(query.order_by(Dialogue.id)).all()
    table = pd.DataFrame(rows, columns=list(query.selected_columns.keys()))
    table = table.astype({"rank": float, "turns": int, "stopped": bool, "left": bool})
    success = table["ending"] == Ending.FOUND.value
    table["return"] = returns(study, table["turns"], table["rank"].where(success))
    table["rank"] = table["dialogue"].map(_first_listings(study, conditions)).fillna(table["rank"])
    counted = table["ending"].isin(COUNTED) & ~table["stopped"]
    return table.assign(success=success, counted=counted).set_index("dialogue")


def _first_listings(study: Study, conditions: Sequence[sa.ColumnElement[bool]]) -> dict[int, float]:
    """A yes-no dialogue goes on after a list, and `Dialogue.rank` knows only the last one."""
    target = Task.content["item"].as_string().label("target")
    offers = (
        dialogues_of(study, Dialogue.id, target, StudyTurn.offer)
        .join(Task, Task.id == Dialogue.task_id)
        .join(StudyTurn, StudyTurn.dialogue_id == Dialogue.id)
        .where(StudyTurn.offer.is_not(None), *conditions)
    )
    ranks: dict[int, float] = {}
    for row in db.session.execute(offers.order_by(StudyTurn.number)):
        if row.target in (listed := [item["id"] for item in row.offer.get("items", [])]):
            ranks.setdefault(row.id, listed.index(row.target) + 1.0)
    return ranks


def returns(
    study: Study, turns: "pd.Series[int]", found_at: "pd.Series[float]"
) -> "pd.Series[float]":
    """`found_at` is the target's rank, and missing after a failure."""
    rewards = np.array([study.rules.quit_reward, *study.rewards])
    return (turns - 1) * study.rules.turn_reward + rewards[found_at.fillna(0).astype(int)]


def count_finished(study: Study) -> int:
    counted = ENDING.in_([each.value for each in COUNTED]), Worker.stopped.is_(None)
    return db.session.scalars(dialogues_of(study, sa.func.count()).where(*counted)).one()
