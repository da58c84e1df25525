"""A free chat with a multi-round agent: yes/no questions, and list after list."""

from collections.abc import Sequence

from trainer.chat import wording
from trainer.chat.exchange import Exchange
from trainer.chat.free_chat import FreeChat
from trainer.chat.messages import ChatState, Round, Wishes
from trainer.chat.moves import has_cue, plain
from trainer.chat.rounds import RoundsTalk, moves_in
from trainer.core.talker import Message
from trainer.rounds.state import NONE, YES
from trainer.runs import Run


class RoundsChat(FreeChat):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.talk = RoundsTalk(run, run.record.settings.user.list_length)
        self.greeting = f"Tell me one thing about the {self.ontology.item} you are looking for."

    def wishes(self, state: ChatState) -> Wishes:
        return self.talk.wishes(_all(state))

    def question(self, state: ChatState) -> tuple[str | None, str | None]:
        value = state.offer.value if state.offer else NONE
        return (None, None) if value == NONE else self.talk.named(value)

    def ranking(self, state: ChatState, count: int) -> list[int]:
        user = self.data.user_row(state.user)
        return self.talk.ranking(user, _all(state), count, len(state.rounds))

    def assume(self, state: ChatState, before: ChatState, said: Message) -> None:
        state.offer = self.talk.offer_in(said)

    def answer(self, exchange: Exchange, text: str, named: Sequence[str]) -> None:
        """These agents learn nothing from the items that someone names."""
        state, moves = exchange.state, moves_in(text)[0]
        user, offer = self.data.user_row(state.user), state.offer
        heard = self.talk.hear(offer, text)
        if "restart" in moves:
            state.rounds, state.offer, offer = [], None, None
            exchange.say("Starting over.")
        elif "undo" in moves:
            exchange.say("Taken back." if state.rounds else "There is nothing to take back.")
            state.rounds, offer = state.rounds[:-1], None
        elif forgotten := self._facets_to_forget(text):
            exchange.say(self._forget(state, forgotten))
            heard, offer, moves = [], None, {"undo"}
        goes_on = bool(heard or moves & {"more", "recommend"})
        if offer and offer.items and (goes_on or "no" in moves):
            heard, goes_on = [offer, *heard], True
        if heard:
            before = self.wishes(state)
            state.rounds.append(heard)
            if any(each.volunteered for each in heard):
                exchange.say(wording.changes(before, self.wishes(state), self.ontology))
        if goes_on or ("undo" in moves and state.rounds):
            seed = len(state.rounds)  # the same lines get the same replies
            state.offer = self.talk.move(user, _all(state), "recommend" in moves, seed)
            self._offer(exchange, state.offer)
        elif "thank" in moves or (offer and offer.items and "yes" in moves):
            exchange.say("You're welcome. Enjoy!" if "thank" in moves else "Enjoy!")
        else:
            state.offer = offer
            exchange.say("Hello!" if "greet" in moves else "")
            exchange.say("Sorry, I didn't catch that." if text and not moves else "")
            self._prompt(exchange, offer)

    def _facets_to_forget(self, text: str) -> set[str]:
        words = f" {plain(text)} " if has_cue("forget", text) else ""
        return {facet.name for facet in self.ontology.facets if f" {plain(facet.label)} " in words}

    def _forget(self, state: ChatState, facets: set[str]) -> str:
        def stays(each: Round) -> bool:
            return each.value == NONE or self.talk.named(each.value)[0] not in facets

        before = self.wishes(state)
        state.rounds = [kept for message in state.rounds if (kept := [*filter(stays, message)])]
        return wording.changes(before, self.wishes(state), self.ontology)

    def _offer(self, exchange: Exchange, offer: Round) -> None:
        if not offer.items:
            self._prompt(exchange, offer)
            return
        said = self.talk.standing(_all(exchange.state))
        wanted = [each.value for each in said if each.outcome == YES]
        fits = self.data.catalog.has[offer.items][:, wanted].sum() == len(offer.items) * len(wanted)
        lead = "" if fits else "Nothing matches everything you asked for. "
        exchange.say(f"{lead}Is it one of these?")
        exchange.items, exchange.suggestions = offer.items, ["Yes", "None of these", "Start over"]

    def _prompt(self, exchange: Exchange, offer: Round | None) -> None:
        if offer is None:
            exchange.say(self.greeting)
            exchange.suggestions = ["Surprise me"]
        elif offer.value != NONE:
            exchange.say(self.talk.question(offer.value))
            exchange.suggestions = ["Yes", "No", "I don't know"]
        elif offer.items:
            exchange.say("Say so if none of these fits, or tell me more.")
            exchange.suggestions = ["None of these", "Start over"]
        else:
            exchange.say("That was everything that matches.")
            exchange.suggestions = ["Undo", "Start over"]


def _all(state: ChatState) -> list[Round]:
    return [each for message in state.rounds for each in message]
