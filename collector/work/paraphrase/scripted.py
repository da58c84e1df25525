"""The writer of a rehearsal."""

from collector.core.database import Json
from collector.models.tasks import Lease, Task
from collector.work.scripted import Form, Role
from trainer.language.turns import Schema


class Writer(Role):
    called = "writer"
    skips = True  # when it has run out of wordings

    def practise(self, exercise: Json) -> Form:
        return self.write(Schema.model_validate(exercise["schema"]))

    def answer(self, lease: Lease, task: Task) -> Form:
        return self.practise(task.content["turns"][task.step])
