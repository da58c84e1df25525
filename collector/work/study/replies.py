"""The agent's turn. The worker's message is committed first, and no lock is held meanwhile."""

import logging
from typing import TYPE_CHECKING

import numpy as np
import sqlalchemy as sa

from collector.core.database import Json, db, lock
from collector.library import agents
from collector.models.studies import Dialogue, Stage, StudyTurn
from collector.models.workers import Submission
from collector.work.study.faults import fault_in, news
from collector.work.study.targets import list_cards

if TYPE_CHECKING:
    from trainer.chat.interview import Move
    from trainer.trackers.base import Utterance

RECOMMEND = "recommend"


def reply(dialogue: Dialogue) -> None:
    """Answer the last message. If the agent fails, the worker may try again or move on."""
    turn = dialogue.turns[-1]
    text, submission = turn.text, db.session.get_one(Submission, dialogue.submission_id)
    try:
        answer = _ask_agent(dialogue)
    except Exception:
        logging.getLogger(__name__).exception("The agent failed in dialogue %d", dialogue.id)
        answer = None
    lock(submission)
    unanswered = sa.select(StudyTurn.id).filter_by(id=turn.id, text=text, action=None)
    if db.session.scalar(unanswered) is None:  # another request was faster, or it is erased
        return
    db.session.refresh(dialogue)
    if answer is None:
        dialogue.stage = Stage.STUCK
    else:
        _record(dialogue, turn, *answer)


def _ask_agent(dialogue: Dialogue) -> tuple["Move", list[Json], int | None]:
    """Its move, its list, and the target's rank there."""
    # Imported here, so that a process that only collects never loads torch.
    from trainer.chat.interview import Interview
    from trainer.chat.rounds_interview import RoundsInterview

    study, content = dialogue.arm.study, dialogue.task.content
    user, turns, rng = content["user"], dialogue.turns, np.random.default_rng()
    with agents.in_use(dialogue.arm.run) as loaded:
        if study.rules.multi_round:
            texts, offers = [turn.text for turn in turns], [turn.offer or {} for turn in turns[:-1]]
            move = RoundsInterview(loaded.run, study.rules).respond(user, texts, offers, rng)
        else:
            said = [utterance(turn) for turn in turns]
            move = Interview(loaded.run, study.rules).respond(user, said, study.explore, rng)
    catalog = loaded.run.data.catalog
    target = catalog.item_index[content["item"]]
    rank = move.items.index(target) + 1 if target in move.items else None
    cards = zip(move.items, list_cards(catalog, move.items, content), strict=True)
    return move, [card | {"id": catalog.ids[item]} for item, card in cards], rank


def utterance(turn: StudyTurn) -> "Utterance":
    from trainer.trackers.base import Utterance

    return Utterance(turn.text, turn.question, (turn.requested,) if turn.requested else ())


def _record(
    dialogue: Dialogue, turn: StudyTurn, move: "Move", items: list[Json], rank: int | None
) -> None:
    before = dialogue.turns[-2].understood if turn.number > 1 else None
    now = move.understood
    turn.understood = {"values": now.values, "excluded": now.excluded, "dontknow": now.dontknow}
    turn.heard = news(before, turn.understood)
    multi_round = dialogue.arm.study.rules.multi_round
    if not multi_round or turn.number == 1:  # a yes or a no has no language to learn
        turn.fault = fault_in(turn.heard, turn.requested, dialogue.task.content["facets"])
    if multi_round:
        listed = {"items": [{"id": item["id"], "title": item["title"]} for item in items]}
        turn.offer = {"facet": move.facet, "value": move.value} if move.facet else listed
    turn.belief = move.belief
    turn.action, turn.reply = _action(move.facet), move.question
    if move.chances:
        turn.chances = {_action(facet): chance for facet, chance in move.chances.items()}
        turn.probability, turn.policy_probability = move.chances[move.facet], move.policy_chance
    dialogue.actions = turn.number
    dialogue.items, dialogue.rank = items, rank
    dialogue.stage = Stage.CHAT if move.facet else Stage.LIST


def _action(facet: str | None) -> str:
    return f"ask:{facet}" if facet else RECOMMEND


def facet_of(action: str) -> str | None:
    return None if action == RECOMMEND else action.removeprefix("ask:")
