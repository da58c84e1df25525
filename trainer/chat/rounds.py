"""Between a person's words and a multi-round agent, for chats and studies alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from trainer.chat.messages import Round, Wishes
from trainer.chat.moves import split_moves
from trainer.core.game import Audience
from trainer.core.talker import Message
from trainer.data.ontology import YES as YES_VALUE
from trainer.data.spec import Kind
from trainer.fitting import seeded
from trainer.language.naming import spoken_name
from trainer.language.templates import starts_with_vowel, with_article
from trainer.policies.base import Situation
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.state import NO, NONE, NOTHING, REJECTED, YES, Rounds
from trainer.rounds.users import list_of
from trainer.runs import Run
from trainer.trackers.base import Utterance
from trainer.trackers.tracking import Understanding, belief_after, understand

ANSWERS = {"yes": YES, "no": NO, "shrug": NOTHING}


def moves_in(text: str) -> tuple[set[str], str]:
    """As `split_moves`, but a yes needs no comma before the words that follow it."""
    moves, rest = split_moves(text)
    first, _, others = rest.partition(" ")
    if not moves and split_moves(first)[0] == {"yes"} and first.casefold().startswith("ye"):
        return {"yes"}, f"{first}, {others}"
    return moves, rest


class RoundsTalk:
    """Keeps nothing: each move replays the rounds before it as a batch of one."""

    def __init__(self, run: Run, list_length: int) -> None:
        self.agent, self.data = run.live_agent(RoundsAgent), run.data
        self.ontology, self.list_length = run.data.ontology, list_length

    def named(self, value: int) -> tuple[str, str]:
        facet = self.ontology.facets[self.ontology.facet_of_value[value]]
        return facet.name, self.ontology.values[value]

    def question(self, value: int) -> str:
        name, text = self.named(value)
        facet = self.ontology.facet(name)
        if facet.kind is Kind.YES_NO:
            phrase = f"{'with' if text == YES_VALUE else 'without'} {facet.label}"
        else:
            phrase = (facet.phrasings or (f"with {facet.label} {{value}}",))[0]
            before, _, after = phrase.partition("{value}")
            text = spoken_name(facet, text)
            phrase = with_article(before, starts_with_vowel(text)) + text + after
        item = self.ontology.item
        return f"{with_article('Do you want a ', starts_with_vowel(item))}{item} {phrase}?"

    def hear(self, offer: Round | None, text: str) -> list[Round]:
        """The answer to a question if `text` has one, and whatever it volunteers."""
        moves, rest = moves_in(text)
        asked = NONE if offer is None else offer.value
        answer = next((outcome for move, outcome in ANSWERS.items() if move in moves), None)
        if asked == NONE:
            return self._volunteered(self._read(rest)) if rest else []
        if answer is not None:
            said = self._volunteered(self._read(rest.partition(",")[2]))
        else:
            heard = self._read(rest)  # not as an answer: a tracker takes silence for consent
            said = self._volunteered(heard)
            answer = next((each.outcome for each in said if each.value == asked), None)
            if answer is None and not said and not heard.dontknow:
                return []
        others = [each for each in said if each.value != asked]
        return [Round(outcome=answer or NOTHING, value=asked), *others]

    def _read(self, text: str) -> Understanding:
        assert self.agent.tracker, "an agent for people has one"
        return understand(belief_after(self.agent.tracker, Utterance(text)), self.ontology)[0]

    def _volunteered(self, heard: Understanding) -> list[Round]:
        wanted, refused = dict(heard.values), dict(heard.excluded)
        for name, values in heard.values.items():
            facet = self.ontology.facet(name)
            if len(values) > 1 and facet.kind is not Kind.CATEGORIES:  # any one of them will do
                refused[name] = [other for other in facet.values if other not in wanted[name]]
                del wanted[name]
        return [
            Round(outcome=outcome, value=self.ontology.value_index[name, value], volunteered=True)
            for outcome, by_facet in ((YES, wanted), (NO, refused))
            for name, values in by_facet.items()
            for value in values
        ]

    def standing(self, rounds: Sequence[Round]) -> list[Round]:
        """Without the wishes that the person has since changed their mind about."""

        def overrules(later: Round, earlier: Round) -> bool:
            if not later.volunteered or earlier.value == NONE:
                return False
            name, own = self.named(later.value)[0], self.named(earlier.value)[0]
            one_only = name == own and self.ontology.facet(name).kind is not Kind.CATEGORIES
            return later.value == earlier.value or (
                one_only and later.outcome == earlier.outcome == YES
            )

        return [
            each
            for place, each in enumerate(rounds)
            if not any(overrules(later, each) for later in rounds[place + 1 :])
        ]

    def wishes(self, rounds: Sequence[Round]) -> Wishes:
        wishes = Wishes()
        for each in self.standing(rounds):
            if each.outcome in (YES, NO):
                name, value = self.named(each.value)
                side = wishes.values if each.outcome == YES else wishes.excluded
                side.setdefault(name, []).append(value)
        wishes.together = list(wishes.values)
        return wishes

    @torch.no_grad()
    def move(self, user: int, rounds: Sequence[Round], must_list: bool, seed: int) -> Round:
        """The agent's next offer: a value to ask about, or a list, which may be empty."""
        with seeded(seed):
            situation = self._situation(user, rounds, must_list)
            action = int(self.agent.act(situation).action)
            if action < self.data.n_values:
                return Round(value=action)
            return Round(outcome=REJECTED, items=_listed(situation, self.list_length))

    @torch.no_grad()
    def ranking(self, user: int, rounds: Sequence[Round], count: int, seed: int) -> list[int]:
        """Of the candidates, which may be fewer than `count`."""
        with seeded(seed):
            return _listed(self._situation(user, rounds, True), count)

    def offer_in(self, said: Message) -> Round | None:
        """The yes/no question or the list in an agent's message."""
        if said.items:
            listed = [self.data.catalog.item_index[item] for item in said.items]
            return Round(outcome=REJECTED, items=listed[: self.list_length])
        value = self.ontology.value_index.get((said.asks or "", said.value or ""))
        return None if value is None else Round(value=value)

    def _situation(self, user: int, rounds: Sequence[Round], last: bool) -> Situation[Rounds]:
        state = self.agent.start(Audience(np.array([user])))
        # Whatever the method does with a "no", what a person rules out unasked stays out.
        dropping = self.agent.config.model_copy(update={"drop_refused": True})
        for each in self._from_opening(self.standing(rounds)):
            agent = replace(self.agent, config=dropping) if each.volunteered else self.agent
            items = [*each.items, *[NONE] * (self.list_length - len(each.items))]
            state = replace(state, turn=state.turn + (not each.volunteered))
            state = agent.listen(
                state, None, self.data.tensor([[each.outcome, each.value, *items]])
            )
        return self.agent.observe(state, last_turn=last)

    def _from_opening(self, rounds: list[Round]) -> list[Round]:
        opened = bool(rounds) and rounds[0].volunteered and rounds[0].outcome == YES
        return rounds if opened else [Round(volunteered=True), *rounds]


def _listed(situation: Situation[Rounds], length: int) -> list[int]:
    return [item for item in list_of(situation.scores, length)[0].tolist() if item != NONE]
