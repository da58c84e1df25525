"""Replays a study's log with another run. Importing this loads torch."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from collector.core.database import db
from collector.core.errors import Refused
from collector.library.agents import folder_of, open_run
from collector.models.library import StoredRun
from collector.models.studies import Arm, Dialogue, Study, StudyTurn
from collector.models.tasks import Task
from collector.work.study.outcomes import dialogues_of, outcomes
from collector.work.study.replies import facet_of
from trainer.chat.interview import Interview
from trainer.chat.replay import LoggedDialogue, LoggedTurn, replay
from trainer.data.catalog import Catalog
from trainer.trackers.base import Utterance


def replayed(study: Study, stored: StoredRun) -> pd.DataFrame:
    """The dialogues that count, each with the fields of its `Replay`."""
    _check(study, stored)
    table = outcomes(study).query("counted").drop(columns="rank")
    if table.empty:
        raise Refused("No dialogue of this study has ended yet.")

    def interview(run: StoredRun) -> Interview:
        return Interview(open_run(folder_of(run)), study.rules)  # a copy, so that no chat waits

    own, rng, replays = interview(stored), np.random.default_rng(0), {}
    for arm in study.arms:
        logger = own if arm.run_id == stored.id else interview(arm.run)
        for number, dialogue in _logged(arm, own.data.catalog):
            if number in table.index:
                replays[number] = vars(replay(own, logger, dialogue, rng))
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


def _logged(arm: Arm, catalog: Catalog) -> Iterator[tuple[int, LoggedDialogue]]:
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
        turns = [
            LoggedTurn(
                Utterance(turn.text, turn.question, (*filter(None, [turn.requested]),)),
                facet_of(turn.action),
                {facet_of(action): chance for action, chance in turn.chances.items()},
            )
            for *_, turn in rows
        ]
        items = [catalog.item_index[card["id"]] for card in cards]
        yield number, LoggedDialogue(user, catalog.item_index[target], turns, items)
