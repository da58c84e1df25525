"""What a scripted worker enters. Each kind of work has a role. Some err, so pages get data."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from collector.core.database import Json
from collector.models.tasks import Lease, Task
from collector.sentences.voice import Voice
from trainer.language.turns import Schema

Form = dict[str, str]
OFF_TOPIC = ("Hmm, let me think about that", "Sorry, what was the question?", "Hold on a second")
CARELESS = 0.08  # the share of sentences that are off topic, and of votes that are wrong


@dataclass
class Role:
    called: ClassVar[str] = "worker"
    skips: ClassVar[bool] = False  # a task whose answers are refused; otherwise the rehearsal fails

    voice: Voice
    rng: np.random.Generator

    def practise(self, exercise: Json) -> Form:
        raise NotImplementedError

    def answer(self, lease: Lease, task: Task) -> Form:
        raise NotImplementedError

    def slips(self) -> bool:
        return self.rng.random() < CARELESS

    def write(self, schema: Schema) -> Form:
        return {"text": str(self.rng.choice(OFF_TOPIC)) if self.slips() else self.voice.say(schema)}
