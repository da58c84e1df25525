"""A worker in a study: they read a history, chat, pick from the list, and rate.

A page gets only what `show` hands it, which names neither the target nor the agent.
"""

import time
from functools import partial

import sqlalchemy as sa

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.core.text import tidy
from collector.models.studies import ENDED, Correction, Dialogue, Stage, Study, StudyTurn
from collector.models.tasks import Lease, LeaseState, Task
from collector.models.workers import Submission, Worker
from collector.sentences.writing import MAX_LENGTH, read_writing, writing_flags
from collector.tasks import leasing
from collector.work.study.assignment import start_dialogue
from collector.work.study.replies import reply
from collector.work.study.targets import shown_of

MOST_PICKS, LONGEST_COMMENT = 3, 1000
NONE_FITS = "None of these."
OPENING_WORTH = 0.5  # of a task: a chat that is left after its first message is still counted
SCALE = ("1", "2", "3", "4", "5")


def show(submission: Submission, task: Task) -> Json:
    study = db.session.get_one(Study, submission.campaign_id)
    own = sa.select(Lease).filter_by(task_id=task.id, submission_id=submission.id)
    lease = db.session.scalars(own).one()
    dialogue = _dialogue_of(lease) or start_dialogue(study, lease)
    ended = dialogue.stage in ENDED
    submission.earned |= dialogue.stage is Stage.STUCK  # the page promises them the full pay
    listed = dialogue.items if dialogue.stage is Stage.LIST else []
    page = shown_of(task.content) | {
        "stage": "questions" if ended else dialogue.stage,  # not whether the target was found
        "said": [(turn.text, _reply_shown(turn)) for turn in dialogue.turns],
        "items": [{"title": item["title"], "facets": item["facets"]} for item in listed],
        "questions": study.questions,
        "most_picks": MOST_PICKS,
        "longest_comment": LONGEST_COMMENT,
        "part_done": OPENING_WORTH if dialogue.turns and not ended else 0,
    }
    # Also after a reload, since a restart may have cut the agent short.
    return page | {"slow": partial(reply, dialogue)} if dialogue.stage is Stage.WAITING else page


def _reply_shown(turn: StudyTurn) -> str | None:
    return "Is it one of these? (A list followed.)" if turn.reply == "" else turn.reply


def answer(submission: Submission, lease: Lease, task: Task, form: Json) -> bool:
    dialogue, action = _dialogue_of(lease), form.get("action", "send")
    assert dialogue, "a form names a step only once its page has been shown"
    finished, opened = False, bool(dialogue.turns)
    match dialogue.stage, action:
        case Stage.HISTORY, "send":
            dialogue.stage = Stage.CHAT
        case Stage.CHAT | Stage.STUCK, "send":
            _add_message(dialogue, lease, task, form)
        case Stage.CHAT, "leave" if dialogue.turns:
            dialogue.stage, finished = Stage.LEFT, True
        case Stage.STUCK, "leave":
            finished = True  # it stays incomplete, and there is nothing to rate
        case Stage.LIST, "none" if _may_go_on(dialogue):
            _add_message(dialogue, lease, task, {"quick": NONE_FITS})
        case Stage.LIST, "send" | "none":
            _pick(dialogue, form if action == "send" else None)
            submission.found += dialogue.rank in dialogue.picks
            finished = True
        case stage, "send" if stage in ENDED:
            _rate(dialogue, dialogue.arm.study.questions, form)
            return True
        case _:
            raise Refused("That is not possible at this point of the dialogue.")
    task.step += 1
    if finished or bool(dialogue.turns) != opened:
        submission.worked += 1 - OPENING_WORTH if finished else OPENING_WORTH
    return finished


def unrated(submission: Submission) -> tuple[Lease, Task] | None:
    """A chat that waits for its questionnaire. Its task is done, so that cannot time out."""
    if not db.session.get_one(Study, submission.campaign_id).questions:
        return None
    row = db.session.execute(
        sa.select(Lease, Task)
        .join(Task, Task.id == Lease.task_id)
        .join(Dialogue, Dialogue.lease_id == Lease.id)
        .where(Dialogue.worker_id == submission.worker_id, Lease.submission_id == submission.id)
        .where(Dialogue.stage.in_(ENDED), Dialogue.ratings.is_(None))
        .where(Lease.state == LeaseState.DONE)
    ).first()
    return (row[0], row[1]) if row else None


def stored_text(lease: Lease, step: int) -> str | None:
    if (dialogue := _dialogue_of(lease)) is None:
        return None
    if dialogue.ratings is not None and step == dialogue.task.step:
        return dialogue.comment
    return next((turn.text for turn in dialogue.turns if turn.step == step), None)


def is_stuck(submission: Submission) -> bool:
    """Whether an agent has failed to answer this worker."""
    held = leasing.held_by(submission)
    dialogue = _dialogue_of(held[0]) if held else None
    return dialogue is not None and dialogue.stage is Stage.STUCK


def erase_dialogues(worker: Worker) -> None:
    """Their bonus stays, since it is counted on their submission."""
    own = Dialogue.worker_id == worker.id
    turns = StudyTurn.dialogue_id.in_(sa.select(Dialogue.id).where(own))
    for change in (
        sa.delete(Correction).where(Correction.turn_id.in_(sa.select(StudyTurn.id).where(turns))),
        sa.delete(StudyTurn).where(turns),
        sa.delete(Dialogue).where(own),
    ):
        db.session.connection().execute(change)


def _dialogue_of(lease: Lease) -> Dialogue | None:
    own = sa.select(Dialogue).filter_by(lease_id=lease.id)
    return db.session.scalar(own.execution_options(populate_existing=True))


def _may_go_on(dialogue: Dialogue) -> bool:
    rules = dialogue.arm.study.rules
    has_turns = dialogue.actions < rules.max_turns - 1
    return rules.game.several_lists and bool(dialogue.items) and has_turns


def _add_message(dialogue: Dialogue, lease: Lease, task: Task, form: Json) -> None:
    writing = read_writing(form)
    has_buttons = dialogue.arm.study.rules.game.yes_no_questions and dialogue.turns
    pressed = form.get("quick") if has_buttons else None
    text = tidy(pressed or writing.text)
    if not 0 < len(text) <= MAX_LENGTH:
        raise Refused(f"Write a message of up to {MAX_LENGTH} characters.")
    retries, dialogue.stage = dialogue.stage is Stage.STUCK, Stage.WAITING
    if not retries:
        last = dialogue.turns[-1] if dialogue.turns else None
        turn = StudyTurn(number=len(dialogue.turns) + 1, question="")
        if last and last.reply and last.action:
            turn.question, turn.requested = last.reply, last.action.removeprefix("ask:")
        dialogue.turns.append(turn)
    turn = dialogue.turns[-1]
    turn.step = task.step
    if retries and turn.text == text:
        return
    turn.text, turn.sent_at, turn.seconds = text, time.time(), time.time() - lease.shown_at
    if pressed:  # a button's words are not the worker's writing
        return
    turn.keystrokes, turn.pasted = writing.keystrokes, writing.pasted
    names = max(len(value) for values in task.content["facets"].values() for value in values)
    turn.flags = writing_flags(text, names, turn.seconds, turn.keystrokes, turn.pasted)


def _pick(dialogue: Dialogue, form: Json | None) -> None:
    """`form` is None where the worker says that no item fits."""
    ranks = range(1, len(dialogue.items) + 1)
    picks = [rank for rank in ranks if f"pick:{rank}" in (form or {})]
    if form is not None and not 0 < len(picks) <= MOST_PICKS:
        raise Refused(f"Pick 1 to {MOST_PICKS} from the list, or say that none of them fits.")
    dialogue.picks = picks
    dialogue.stage = Stage.FOUND if dialogue.rank in picks else Stage.MISSED


def _rate(dialogue: Dialogue, questions: list[str], form: Json) -> None:
    given = {text: form.get(f"rating:{number}") for number, text in enumerate(questions, 1)}
    comment = tidy(form.get("comment", ""))
    if not set(given.values()) <= {None, *SCALE} or len(comment) > LONGEST_COMMENT:
        raise Refused(f"Rate from 1 to 5, and keep a comment to {LONGEST_COMMENT:,} characters.")
    dialogue.ratings = {text: int(rating) for text, rating in given.items() if rating}
    dialogue.comment = comment or None
