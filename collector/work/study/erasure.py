"""A study's part in erasing a worker."""

import sqlalchemy as sa

from collector.core.database import db
from collector.models.studies import Correction, Dialogue, StudyTurn
from collector.models.workers import Worker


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
