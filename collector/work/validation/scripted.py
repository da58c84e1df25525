"""The validator of a rehearsal."""

from collector.core.database import Json
from collector.models.tasks import Lease, Task
from collector.work.scripted import OFF_TOPIC, Form, Role
from collector.work.validation.screening import GoldKind


class Validator(Role):
    """Knows the gold answers, and approves whatever else is not off topic."""

    called = "validator"

    def practise(self, exercise: Json) -> Form:
        return self._vote(GoldKind.of(exercise["complete"], exercise))

    def answer(self, lease: Lease, task: Task) -> Form:
        if task.gold is not None:
            return self._vote(GoldKind.of(task.gold, task.content))
        approves = (task.content.get("text") not in OFF_TOPIC) != self.slips()
        return self._vote(GoldKind.SOUND if approves else GoldKind.WRONG)

    def _vote(self, kind: GoldKind) -> Form:
        return {
            "natural": "no" if kind is GoldKind.GARBLED else "yes",
            "complete": "yes" if kind is GoldKind.SOUND else "no",
        }
