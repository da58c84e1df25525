"""What a scripted worker enters, for each kind of work. Some err, so every page gets data."""

from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa

from collector.core.database import Json, db
from collector.core.errors import Refused
from collector.models.campaigns import Kind
from collector.models.studies import Dialogue, Stage
from collector.models.tasks import Lease, Task
from collector.sentences.voice import Voice
from collector.work.study.targets import shown_of
from collector.work.study.work import MOST_PICKS, SCALE
from collector.work.validation.screening import GoldKind
from trainer.language.turns import Schema

Form = dict[str, str]
OFF_TOPIC = ("Hmm, let me think about that", "Sorry, what was the question?", "Hold on a second")
CARELESS = 0.08  # the share of sentences that are off topic, and of votes that are wrong


@dataclass
class Role:
    voice: Voice
    rng: np.random.Generator

    def practise(self, exercise: Json) -> Form:
        raise NotImplementedError

    def answer(self, lease: Lease, task: Task) -> Form:
        raise NotImplementedError

    def _slips(self) -> bool:
        return self.rng.random() < CARELESS

    def _write(self, schema: Schema) -> Form:
        return {
            "text": str(self.rng.choice(OFF_TOPIC)) if self._slips() else self.voice.say(schema)
        }


class Writer(Role):
    def practise(self, exercise: Json) -> Form:
        return self._write(Schema.model_validate(exercise["schema"]))

    def answer(self, lease: Lease, task: Task) -> Form:
        return self.practise(task.content["turns"][task.step])


class Validator(Role):
    """Knows the gold answers, and approves whatever else is not off topic."""

    def practise(self, exercise: Json) -> Form:
        return self._vote(GoldKind.of(exercise["complete"], exercise))

    def answer(self, lease: Lease, task: Task) -> Form:
        if task.gold is not None:
            return self._vote(GoldKind.of(task.gold, task.content))
        approves = (task.content.get("text") not in OFF_TOPIC) != self._slips()
        return self._vote(GoldKind.SOUND if approves else GoldKind.WRONG)

    def _vote(self, kind: GoldKind) -> Form:
        return {
            "natural": "no" if kind is GoldKind.GARBLED else "yes",
            "complete": "yes" if kind is GoldKind.SOUND else "no",
        }


class Chatter(Role):
    """Answers from the target's facets, and picks the listed items that have them."""

    def answer(self, lease: Lease, task: Task) -> Form:
        own = sa.select(Dialogue).filter_by(lease_id=lease.id)
        dialogue = db.session.scalars(own.execution_options(populate_existing=True)).one()
        wanted = shown_of(task.content)["wanted"]
        match dialogue.stage:
            case Stage.HISTORY:
                return {}
            case Stage.CHAT:
                return self._write(self._meaning(dialogue, wanted))
            case Stage.LIST:
                return self._pick(dialogue, wanted)
            case Stage.STUCK:
                raise Refused(f"The agent {dialogue.arm.name} failed to answer; see the log.")
            case _:
                statements = enumerate(dialogue.arm.study.questions, 1)
                return {f"rating:{number}": str(self.rng.choice(SCALE)) for number, _ in statements}

    def _meaning(self, dialogue: Dialogue, wanted: dict[str, list[str]]) -> Schema:
        asked = [turn.action.removeprefix("ask:") for turn in dialogue.turns[-1:] if turn.action]
        facet = asked[0] if asked else str(self.rng.choice(list(wanted)))
        if facet not in wanted:
            return Schema(requested=asked, dontknow=[facet])
        return Schema(requested=asked, inform={facet: str(self.rng.choice(wanted[facet]))})

    def _pick(self, dialogue: Dialogue, wanted: dict[str, list[str]]) -> Form:
        fitting = [
            rank
            for rank, item in enumerate(dialogue.items, 1)
            if item["facets"].items() <= wanted.items()
        ]
        return {f"pick:{rank}": "on" for rank in fitting[:MOST_PICKS]} or {"action": "none"}


ROLES = {Kind.PARAPHRASE: Writer, Kind.VALIDATION: Validator, Kind.STUDY: Chatter}
