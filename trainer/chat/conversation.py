"""Decides what to do with each message of a free conversation."""

from collections.abc import Sequence
from dataclasses import replace

from trainer.agents.facets.base import FacetAgent
from trainer.chat import listening, wording
from trainer.chat.exchange import Exchange
from trainer.chat.facts import Facts
from trainer.chat.free_chat import FreeChat
from trainer.chat.interpreting import Interpreter
from trainer.chat.messages import ChatState, Wishes
from trainer.chat.moves import ANSWERS, has_cue, split_moves
from trainer.chat.names import NameFinder
from trainer.chat.prompting import Prompter
from trainer.chat.shortlist import Shortlister
from trainer.core.talker import Message
from trainer.language.phrasebook import all_aliases
from trainer.runs import Run

UNDO_DEPTH = 20


class Chat(FreeChat):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        agent = run.live_agent(FacetAgent)
        agent = replace(agent, recommender=agent.recommender.for_people())
        self.facts = Facts(run.data.dataset)
        self.shortlister = Shortlister(agent, self.facts)
        aliases = all_aliases(self.ontology, run.templates)
        names = NameFinder(self.facts, aliases, run.data.popularity)
        self.interpreter, self.prompter = (
            Interpreter(self.shortlister, names),
            Prompter(self.shortlister),
        )
        self.greeting = self.prompter.greeting

    def wishes(self, state: ChatState) -> Wishes:
        return state.wishes

    def question(self, state: ChatState) -> tuple[str | None, str | None]:
        return state.question, None

    def ranking(self, state: ChatState, count: int) -> list[int]:
        return self.shortlister(state, 0).best(count)

    def assume(self, state: ChatState, before: ChatState, said: Message) -> None:
        state.question = said.asks or None
        state.asked, state.doubts = [*before.asked, *filter(None, [state.question])], []
        state.shown, state.passed = said.items or before.shown, before.passed + said.items

    def answer(self, exchange: Exchange, text: str, named: Sequence[str]) -> None:
        moves, rest = split_moves(text)
        if "restart" in moves:
            old = exchange.state
            exchange.state = ChatState(user=old.user, earlier=[*old.earlier, old.wishes])
            exchange.say("Starting over.")
        if "greet" in moves:
            exchange.say("Hello!")
        state = exchange.state
        before = state.wishes.model_copy(deep=True)
        if "undo" in moves and state.earlier:
            state.wishes = state.earlier.pop()
        if state.doubts and moves & {"yes", "no"}:
            rest = self._settle_doubt(state, "yes" in moves, rest)
            moves.add("settled")
        elif rest or moves & {"more", "recommend", "undo"}:
            state.doubts = []
        if not rest and not moves & {"settled", "recommend"} and moves & ANSWERS:
            rest = text if state.question else ""
            moves |= {"more"} if "no" in moves and state.shown and not state.question else set()

        understood = self.interpreter.take_in(exchange, rest) if rest else False
        if named:  # the text may have spelt them otherwise, or not at all
            now = state.wishes
            placed = {*now.liked, *now.refused}
            # In "like that one, but not expensive", something else is what is refused.
            spent = (now.excluded, now.limits, now.refused) != (
                before.excluded,
                before.limits,
                before.refused,
            )
            side = now.refused if has_cue("refuse", text) and not spent else now.liked
            side.extend(item for item in dict.fromkeys(named) if item not in placed)
        state.misses = state.misses + 1 if understood is False and text and not moves else 0
        if understood is None:  # a question about an item, which has been answered
            return
        if changed := state.wishes != before:
            exchange.say(self._news(before, state))
            only_refused = (
                before.model_copy(update={"refused": state.wishes.refused}) == state.wishes
            )
            state.passed, state.question = state.passed * only_refused, None
            if "undo" not in moves:
                state.earlier = [*state.earlier, before][-UNDO_DEPTH:]
        if changed or "recommend" in moves:  # what is on the screen may be listed again
            state.passed = [item for item in state.passed if item not in state.shown]
        if state.doubts:
            doubt = state.doubts[0]
            phrase = wording.value_phrase(self.ontology.facet(doubt.facet), doubt.values)
            exchange.say(f"Did you mean {phrase}?")
            exchange.suggestions = ["Yes", "No"]
        elif changed or understood or moves & {"more", "recommend"}:
            self.prompter.act(
                exchange, must_list=bool(moves & {"more", "recommend"} or state.shown)
            )
        else:
            self.prompter.carry_on(exchange, moves)

    def _news(self, before: Wishes, state: ChatState) -> str:
        news = [wording.changes(before, state.wishes, self.ontology)]
        for ids, old, sentence in [
            (state.wishes.liked, before.liked, "I'll look for something like {}."),
            (state.wishes.refused, before.refused, "I'll leave out {}."),
        ]:
            if new := self.shortlister.rows([item for item in ids if item not in old]):
                news.append(
                    sentence.format(wording.listing(self.catalog.titles[item] for item in new))
                )
        return " ".join(filter(None, news)) or "Okay."

    def _settle_doubt(self, state: ChatState, confirmed: bool, rest: str) -> str:
        """Returns what else the message says."""
        doubt = state.doubts.pop(0)
        if confirmed:
            listening.want(state.wishes, self.facts, doubt.facet, doubt.values)
            state.doubts = [other for other in state.doubts if other.values != doubt.values]
        return rest.partition(",")[2]
