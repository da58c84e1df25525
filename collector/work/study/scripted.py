"""The person who chats in a rehearsal."""

import sqlalchemy as sa

from collector.core.database import db
from collector.core.errors import Refused
from collector.models.studies import Dialogue, Stage
from collector.models.tasks import Lease, Task
from collector.work.scripted import Form, Role
from collector.work.study.targets import shown_of
from collector.work.study.work import MOST_PICKS, SCALE
from trainer.language.turns import Schema


class Chatter(Role):
    """Answers from the target's facets, and picks the listed items that have them."""

    called = "chatter"

    def answer(self, lease: Lease, task: Task) -> Form:
        own = sa.select(Dialogue).filter_by(lease_id=lease.id)
        dialogue = db.session.scalars(own.execution_options(populate_existing=True)).one()
        wanted = shown_of(task.content)["wanted"]
        match dialogue.stage:
            case Stage.HISTORY:
                return {}
            case Stage.CHAT:
                return self.write(self._meaning(dialogue, wanted))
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
