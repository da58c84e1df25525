"""Replays a study's log with another run."""

import itertools
from collections.abc import Container, Iterator

import pandas as pd

from collector.core.database import db
from collector.core.errors import Refused
from collector.library import agents
from collector.models.library import StoredRun
from collector.models.studies import Arm, Dialogue, Study, StudyTurn
from collector.models.tasks import Task
from collector.work.study.outcomes import dialogues_of, outcomes
from collector.work.study.replies import facet_of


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
