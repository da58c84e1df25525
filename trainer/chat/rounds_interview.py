"""The multi-round protocol with a person in a study. The transcript is the only state."""

import numpy as np

from trainer.chat.messages import Round
from trainer.chat.rounds import RoundsTalk
from trainer.core.talker import Dialogue, Reply
from trainer.rounds.state import NONE
from trainer.runs import Run
from trainer.settings import UserSettings


class RoundsInterview:
    """A `Talker`. It cannot explore."""

    def __init__(
        self, run: Run, rules: UserSettings, explore: bool = False, seed: int | None = None
    ) -> None:
        self.talk, self.data, self.rules = RoundsTalk(run, rules.list_length), run.data, rules
        self.rng = np.random.default_rng(seed)

    def reply(self, dialogue: Dialogue, count: int | None = None) -> Reply:
        talk, user, seed = self.talk, self.data.user_row(dialogue.user), self.rng.integers(2**31)
        rounds: list[Round] = []
        offer, messages = None, 0
        for turn in dialogue.turns:
            if turn.speaker == "agent":
                offer = talk.offer_in(turn)
                continue
            heard = [] if offer and offer.items else talk.hear(offer, turn.text)
            rounds, messages = [*rounds, *(heard or filter(None, [offer]))], messages + 1
        move = talk.move(user, rounds, messages >= self.rules.max_turns - 1, int(seed))
        rows = [*move.items, *(talk.ranking(user, rounds, count, int(seed)) if count else [])]
        ranking = [self.data.catalog.ids[row] for row in dict.fromkeys(rows)][:count]
        facet, value = (None, None) if move.value == NONE else talk.named(move.value)
        wishes = talk.wishes(rounds)
        return Reply(
            text=talk.question(move.value) if facet else "",
            items=ranking[: len(move.items)],
            ranking=ranking,
            asks=facet,
            value=value,
            understood=wishes.values,
            excluded=wishes.excluded,
        )
