"""User studies: the agents compared, each worker's dialogues with them, and every turn."""

import time
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from collector.core.database import Base, Json, Record
from collector.models.campaigns import Campaign
from collector.models.library import StoredRun
from collector.models.sentences import Sentence
from collector.models.tasks import Task
from collector.models.workers import Worker
from trainer.settings import UserSettings


class Study(Base):
    """What a study has beyond its campaign, whose id it shares."""

    __tablename__ = "study"

    id: Mapped[int] = mapped_column(ForeignKey("campaign.id"), primary_key=True)
    dialogues: Mapped[int]  # as planned, for all agents together
    stored_rules: Mapped[Json]
    rewards: Mapped[list[float]] = mapped_column(JSON)  # for finding the target at each rank
    explore: Mapped[bool]
    questions: Mapped[list[str]] = mapped_column(JSON)  # statements to rate after each dialogue

    campaign: Mapped[Campaign] = relationship()
    arms: Mapped[list["Arm"]] = relationship(order_by="Arm.id", back_populates="study")

    @property
    def rules(self) -> UserSettings:
        """The simulated user whose rewards, list length and turn limit hold for people too."""
        return UserSettings.model_validate(self.stored_rules)


class Arm(Record):
    """One of a study's agents. Workers never learn which they are talking to."""

    __tablename__ = "arm"

    study_id: Mapped[int] = mapped_column(ForeignKey("study.id"), index=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id"))
    name: Mapped[str]  # unlike a run's, it is unique in its study
    simulated: Mapped[Json]  # measure -> its figure with simulated users

    study: Mapped[Study] = relationship(back_populates="arms")
    run: Mapped[StoredRun] = relationship()


class Stage(StrEnum):
    HISTORY = "history"
    CHAT = "chat"  # the worker's turn
    WAITING = "waiting"  # the agent's turn
    STUCK = "stuck"  # the agent failed to take it
    LIST = "list"
    FOUND = "found"
    MISSED = "missed"
    LEFT = "left"  # the worker ended the chat before any list


ENDED = (Stage.FOUND, Stage.MISSED, Stage.LEFT)


class Dialogue(Record):
    __tablename__ = "dialogue"
    __table_args__ = (Index(None, "arm_id", "place"),)

    arm_id: Mapped[int] = mapped_column(ForeignKey("arm.id"))
    lease_id: Mapped[int] = mapped_column(ForeignKey("lease.id"), unique=True)
    task_id: Mapped[int] = mapped_column(ForeignKey("task.id"))  # its user and target
    submission_id: Mapped[int] = mapped_column(ForeignKey("submission.id"))
    worker_id: Mapped[int] = mapped_column(ForeignKey("worker.id"), index=True)
    place: Mapped[int]  # among its worker's dialogues in the study, from 1
    stage: Mapped[Stage] = mapped_column(default=Stage.HISTORY)
    started_at: Mapped[float] = mapped_column(default=time.time)
    actions: Mapped[int] = mapped_column(default=0)  # the agent's questions, and its list
    items: Mapped[list[Json]] = mapped_column(JSON, default=list, deferred=True)  # the list
    rank: Mapped[int | None]  # of the target in the latest list, from 1
    picks: Mapped[list[int]] = mapped_column(JSON, default=list)  # ranks
    ratings: Mapped[Json | None]  # statement -> 1 to 5
    comment: Mapped[str | None]

    arm: Mapped[Arm] = relationship()
    task: Mapped[Task] = relationship()
    worker: Mapped[Worker] = relationship()
    turns: Mapped[list["StudyTurn"]] = relationship(
        order_by="StudyTurn.number", back_populates="dialogue"
    )


class Fault(StrEnum):
    NOT_UNDERSTOOD = "not understood"
    CONTRADICTS = "contradicts the target"


class StudyTurn(Record):
    """A worker's message and, once it has answered, what the agent believed and did."""

    __tablename__ = "study_turn"
    __table_args__ = (UniqueConstraint("dialogue_id", "number"),)

    dialogue_id: Mapped[int] = mapped_column(ForeignKey("dialogue.id"))
    number: Mapped[int]  # from 1
    step: Mapped[int | None]  # of its task, as the form that sent it named it
    question: Mapped[str]  # that it answers; empty for the opening
    requested: Mapped[str | None]  # that question's facet
    text: Mapped[str]
    sent_at: Mapped[float]
    seconds: Mapped[float]
    keystrokes: Mapped[int | None]
    pasted: Mapped[int | None]
    flags: Mapped[Json | None]

    understood: Mapped[Json | None]  # so far: values, excluded, dontknow
    heard: Mapped[Json | None]  # the part of that which is new
    belief: Mapped[Json | None]
    action: Mapped[str | None]  # "ask:FACET" or "recommend"
    probability: Mapped[float | None]  # with which that action was taken
    policy_probability: Mapped[float | None]  # which the policy itself gives it
    chances: Mapped[Json | None]  # `probability`, for each action that was open
    reply: Mapped[str | None]
    offer: Mapped[Json | None]  # of a multi-round agent: a facet and a value, or items

    fault: Mapped[Fault | None]
    handled: Mapped[bool] = mapped_column(default=False)  # sent to validation, or ignored

    dialogue: Mapped[Dialogue] = relationship(back_populates="turns")
    sentences: Mapped[list[Sentence]] = relationship(
        secondary="correction", order_by=Sentence.id, viewonly=True
    )


class Correction(Record):
    """A turn with what it may have meant, which validators judge as a sentence."""

    __tablename__ = "correction"

    turn_id: Mapped[int] = mapped_column(ForeignKey("study_turn.id"), index=True)
    sentence_id: Mapped[int] = mapped_column(ForeignKey("sentence.id"), unique=True)
