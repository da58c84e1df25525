"""Closes the loop: a misread turn becomes a sentence, which validators judge like any other.

Once accepted it is harvested and exported with the rest: as a template, as an alias, and as a
labelled turn for the tracker.
"""

from collections.abc import Sequence
from functools import lru_cache

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from collector.core.database import Json, db, lock
from collector.core.errors import Refused
from collector.core.text import wording
from collector.library import find, open_dataset
from collector.models.library import StoredDataset
from collector.models.sentences import Sentence
from collector.models.studies import Arm, Correction, Dialogue, Study, StudyTurn
from collector.models.workers import Worker
from collector.sentences.prompts import prompt_for
from collector.sentences.writing import add_sentence
from collector.work.study.faults import Guesser, Meaning, schema_of
from trainer.data.ontology import Ontology

SENT_AT_ONCE = 50  # before a commit, since workers' answers wait for it


def misread(study: Study, handled: bool) -> sa.Select[StudyTurn]:
    return (
        sa.select(StudyTurn)
        .join(Dialogue)
        .join(Arm)
        .join(Worker)
        .where(Arm.study_id == study.id, StudyTurn.fault.is_not(None), Worker.stopped.is_(None))
        .where(StudyTurn.handled == handled)
        .options(joinedload(StudyTurn.dialogue).joinedload(Dialogue.task))
        .order_by(StudyTurn.id.desc())
    )


def count_waiting(study: Study) -> int:
    waiting = misread(study, handled=False).with_only_columns(sa.func.count()).order_by(None)
    return db.session.scalars(waiting).one()


def guesser_for(study: Study) -> Guesser:
    return _guesser(study.campaign.dataset.fingerprint)


@lru_cache(maxsize=2)
def _guesser(fingerprint: str) -> Guesser:
    return Guesser(open_dataset(find(StoredDataset, fingerprint)).catalog.ontology)


def send_all(study: Study) -> tuple[int, int]:
    """Send each waiting text once, with its likely meanings, and set the rest aside; commits.

    Counts the turns that were sent, and the sentences that they made.
    """
    guesser = guesser_for(study)
    turns = db.session.scalars(misread(study, handled=False)).all()[::-1]
    guesses = [guesser.meanings(turn)[0] for turn in turns]
    sent = set(db.session.scalars(sa.select(Sentence.wording).filter_by(campaign_id=study.id)))
    made = []
    for number, (turn, meanings) in enumerate(zip(turns, guesses, strict=True), 1):
        if meanings and wording(turn.text) not in sent:
            sent.add(wording(turn.text))
            made.append(_send(turn, meanings, guesser.ontology, tried=[]))
        turn.handled = True
        if number % SENT_AT_ONCE == 0:
            db.session.commit()
    db.session.commit()
    return sum(map(bool, made)), sum(made)


def send_one(turn: StudyTurn, key: str) -> int:
    """With the meaning that has this key or, for an empty one, with the likely ones."""
    if turn.fault is None:
        raise Refused("This turn was not misread.")
    study = turn.dialogue.arm.study
    guesser = guesser_for(study)
    best, others = guesser.meanings(turn)
    if not key and not best:
        raise Refused("Nothing shows what this meant. Choose a meaning, or ignore the turn.")
    chosen = [meaning for meaning in [*best, *others] if meaning.key == key] if key else best
    if not chosen:
        raise Refused("The target has no such value.")
    alike = sa.select(Sentence).filter_by(campaign_id=study.id, wording=wording(turn.text))
    return _send(turn, chosen, guesser.ontology, db.session.scalars(alike).all())


def _send(
    turn: StudyTurn, meanings: list[Meaning], ontology: Ontology, tried: Sequence[Sentence]
) -> int:
    """Returns how many sentences are new. No meaning of the turn or of `tried` is sent again."""
    lock(turn)
    dialogue, campaign = turn.dialogue, turn.dialogue.arm.study.campaign
    known = [_meant(sentence.schema) for sentence in [*turn.sentences, *tried]]
    prompts = [prompt_for(schema_of(turn, meaning), ontology) for meaning in meanings]
    fresh = [prompt for prompt in prompts if _meant(prompt["schema"]) not in known]
    for prompt in fresh:
        sentence_id = add_sentence(  # it stands alone, as the turns around it have no labels
            *(campaign, dialogue.worker_id, prompt, turn.text),
            submission_id=dialogue.submission_id,
            seconds=turn.seconds,
            keystrokes=turn.keystrokes,
            pasted=turn.pasted,
            flags=turn.flags,
        )
        db.session.add(Correction(turn_id=turn.id, sentence_id=sentence_id))
    turn.handled = True
    return len(fresh)


def _meant(schema: Json) -> Json:
    """Apart from how the agent worded its question."""
    return schema | {"agent": ""}
