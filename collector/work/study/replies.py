"""The agent's turn. The worker's message is committed first, and no lock is held meanwhile."""

import logging
from collections.abc import Sequence

import sqlalchemy as sa

from collector.core.database import Json, db, lock
from collector.library import agents
from collector.models.studies import Dialogue, Stage, StudyTurn
from collector.models.workers import Submission
from collector.work.study.faults import fault_in, news
from collector.work.study.targets import list_cards
from trainer.core import talker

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


def _ask_agent(dialogue: Dialogue) -> tuple[talker.Reply, list[Json]]:
    """Its reply, and its list as cards."""
    study, content = dialogue.arm.study, dialogue.task.content
    with agents.in_use(dialogue.arm.run) as loaded:
        so_far = transcript(content["user"], dialogue.turns)
        reply = loaded.interview(study.rules, study.explore).reply(so_far)
    catalog = loaded.run.data.catalog
    cards = list_cards(catalog, [catalog.item_index[item] for item in reply.items], content)
    return reply, [card | {"id": item} for item, card in zip(reply.items, cards, strict=True)]


def transcript(user: str, turns: Sequence[StudyTurn]) -> talker.Dialogue:
    messages = []
    for turn in turns:
        messages.append(talker.Message(speaker="user", text=turn.text))
        if turn.action:
            offer = turn.offer or {}
            messages.append(
                talker.Message(
                    speaker="agent",
                    text=turn.reply or "",
                    items=[item["id"] for item in offer.get("items", [])],
                    asks=facet_of(turn.action),
                    value=offer.get("value"),
                )
            )
    return talker.Dialogue(turns=messages, user=user)


def _record(dialogue: Dialogue, turn: StudyTurn, reply: talker.Reply, items: list[Json]) -> None:
    before = dialogue.turns[-2].understood if turn.number > 1 else None
    game, trace, target = dialogue.arm.study.rules.game, reply.trace, dialogue.task.content["item"]
    now = {"values": reply.understood, "excluded": reply.excluded, "dontknow": trace.dontknow}
    turn.understood, turn.heard = now, news(before, now)
    if not game.yes_no_questions or turn.number == 1:  # a yes or a no has no language to learn
        turn.fault = fault_in(turn.heard, turn.requested, dialogue.task.content["facets"])
    if reply.value:
        turn.offer = {"facet": reply.asks, "value": reply.value}
    elif game.several_lists:
        turn.offer = {"items": [{"id": item["id"], "title": item["title"]} for item in items]}
    turn.belief = trace.belief
    turn.action, turn.reply = _action(reply.asks), reply.text
    if trace.chances:
        turn.chances = {_action(facet): chance for facet, chance in trace.chances.items()}
        turn.probability, turn.policy_probability = trace.chances[reply.asks], trace.policy_chance
    dialogue.actions, dialogue.items = turn.number, items
    dialogue.rank = reply.items.index(target) + 1 if target in reply.items else None
    dialogue.stage = Stage.CHAT if reply.asks else Stage.LIST


def _action(facet: str | None) -> str:
    return f"ask:{facet}" if facet else RECOMMEND


def facet_of(action: str) -> str | None:
    return None if action == RECOMMEND else action.removeprefix("ask:")
