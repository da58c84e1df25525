"""Works out what a message says about facets and items."""

from dataclasses import replace

from trainer.chat import listening
from trainer.chat.exchange import Exchange
from trainer.chat.explaining import answer_about, explain
from trainer.chat.messages import ChatState, Wishes
from trainer.chat.moves import has_cue, listed_places
from trainer.chat.names import NameFinder, Names
from trainer.chat.shortlist import Shortlister
from trainer.trackers.tracking import Understanding


class Interpreter:
    def __init__(self, shortlister: Shortlister, names: NameFinder) -> None:
        self.shortlister, self.names = shortlister, names
        self.agent, self.facts = shortlister.agent, shortlister.facts
        self.catalog, self.ontology = self.facts.catalog, self.facts.ontology

    def take_in(self, exchange: Exchange, text: str) -> bool | None:
        """Update the wishes. Returns whether anything was understood, or None if it is answered."""
        # "Not the second, but I liked the first" says a different thing of each item.
        first, _, second = text.partition(" but ")
        if all(self._points_at_item(clause) for clause in (first, second)):
            return all([self.take_in(exchange, first), self.take_in(exchange, second)])
        state, item = exchange.state, self.ontology.item
        shown = self.shortlister.rows(state.shown)
        places, text = listed_places(text, item)
        if any(not 0 < abs(place) <= len(shown) for place in places):
            exchange.say(
                f"The list has only {len(shown)}." if shown else "I have listed nothing yet."
            )
            return None
        about_item = any(has_cue(cue, text) for cue in ("asks", "why", "refuse"))
        names = self.names.find(text, shown, pointing=about_item)
        meant = [shown[place - (place > 0)] for place in places] + names.items
        text = names.rest
        comparison = self.facts.comparison(text)
        if comparison and (meant or shown or not state.question):
            facet, direction, text = comparison
            fitting = self.shortlister.fitting(state.wishes, apart_from=facet)
            if not listening.go_beyond(
                state.wishes, self.facts, facet, direction, meant or shown, fitting
            ):
                label = self.ontology.facet(facet).label
                exchange.say(f"Nothing goes further than that in {label}.")
                return None
            meant = meant if has_cue("like", text) else []
        else:
            comparison = None

        heard = listening.hear(self.agent, text, state.question)
        asks = has_cue("why", text) or has_cue("asks", text)
        by_pronoun = has_cue("pronoun", text, item) and not names.rare
        if not meant and shown and not comparison and (by_pronoun or has_cue("why", text)):
            states_wish = bool(heard.sure.values or heard.sure.excluded or heard.sure.dontknow)
            proposes = has_cue("propose", text)  # "how about one with X in it?"
            if not states_wish or ((asks or has_cue("like", text)) and not proposes):
                meant = self.shortlister.rows([state.focus or state.shown[0]])
        if meant and self._speak_of_items(exchange, meant, text, asks, heard):
            return None
        if (
            not meant
            and has_cue("forget", text)
            and self._take_back(state.wishes, text, heard, names)
        ):
            return True
        if meant:  # the words about the item, such as "not" or "don't like", are not about facets
            heard = listening.hear(self.agent, text.partition(" but ")[2] or text, None)
            heard = replace(heard, sure=replace(heard.sure, dontknow=[]), doubts=[])
        listening.absorb(state.wishes, self.facts, heard.sure, has_cue("add", text))
        listening.hold_to_amounts(state.wishes, self.facts, heard.sure, text)
        self._take_rare_values(state, names, text)
        state.doubts = [] if names.rare or comparison else heard.doubts[:2]
        return bool(heard or meant or names.rare or comparison)

    def _points_at_item(self, text: str) -> bool:
        places, _ = listed_places(text, self.ontology.item)
        return bool(places or self.names.find(text, [], has_cue("refuse", text)).items)

    def _speak_of_items(
        self, exchange: Exchange, items: list[int], text: str, asks: bool, heard: listening.Heard
    ) -> bool:
        """Answer a question about `items` and return True, or note a liking or a refusal."""
        state, ids = exchange.state, [self.catalog.ids[item] for item in items]
        wishes, state.focus = state.wishes, ids[-1]
        likes = has_cue("like", text)
        if has_cue("why", text):
            exchange.say(" ".join(explain(self.shortlister, state, item) for item in items))
        elif asks and not (likes and not has_cue("pronoun", text)):
            exchange.say(
                " ".join(
                    answer_about(self.shortlister, item, text, [*heard.sure.values])
                    for item in items
                )
            )
        elif has_cue("choose", text):
            exchange.say(f"Good choice. Enjoy {self.catalog.titles[items[0]]}!")
        elif not likes and ids[0] in state.shown and not has_cue("refuse", text):
            exchange.say(answer_about(self.shortlister, items[0], text, []))
        else:
            refuses = has_cue("refuse", text.partition(" but ")[0])
            wishes.liked = [item for item in wishes.liked if item not in ids] + ids * (not refuses)
            wishes.refused = [item for item in wishes.refused if item not in ids] + ids * refuses
            return False
        return True

    def _take_back(self, wishes: Wishes, text: str, heard: listening.Heard, names: Names) -> bool:
        """Drop the facets or values that `text` names. Returns whether there were any."""
        before = wishes.model_copy(deep=True)
        held = {*wishes.values, *wishes.excluded, *wishes.dontcare}
        for name, values in [*heard.sure.values.items(), *heard.sure.excluded.items()]:
            listening.withdraw(wishes, name, values)
        for name, value in (pair for options in names.rare for pair in options):
            listening.withdraw(wishes, name, [value])
        for name, values in (*before.values.items(), *before.excluded.items()):
            listening.withdraw(wishes, name, [v for v in values if v.casefold() in text.casefold()])
        if wishes == before and held and (topic := self.facts.topic(text, sorted(held))):
            for name in self.facts.facets_named(text) or [topic]:
                wishes.forget(name)
        if wishes == before:
            return False
        for name, values in heard.sure.values.items():  # "forget comedy, I want drama"
            if new := [value for value in values if value not in before.values.get(name, [])]:
                listening.want(wishes, self.facts, name, new, adding=True)
        return True

    def _take_rare_values(self, state: ChatState, names: Names, text: str) -> None:
        for options in names.rare:
            facets = [facet for facet, _ in options]
            asked = state.question if state.question in facets else None
            name = self.facts.topic(text, facets) or asked or facets[0]
            said = {name: [dict(options)[name]]}
            meaning = ({}, said) if has_cue("refuse", text) else (said, {})
            listening.absorb(state.wishes, self.facts, Understanding(*meaning, []), False)
