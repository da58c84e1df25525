"""Decides what to do with each message of a free conversation."""

from dataclasses import dataclass, field, replace

from trainer.chat import listening, wording
from trainer.chat.explaining import answer_about, explain
from trainer.chat.facts import Facts
from trainer.chat.messages import ChatState, Item, Reply, Wishes
from trainer.chat.moves import has_cue, listed_places, split_moves
from trainer.chat.names import NameFinder, Names
from trainer.chat.shortlist import Shortlist, Shortlister
from trainer.errors import InputError
from trainer.language.phrasebook import all_aliases
from trainer.language.schemas import questions_for
from trainer.runs import Run

LIST_LENGTH = 5
FEWEST_QUESTIONS, MOST_QUESTIONS = 2, 4  # before a first list, whatever the policy would do
ENOUGH_CHANCE = 0.3  # of a list holding the wanted item, for it to be shown without any question
MOST_SUGGESTIONS = 4
LONGEST_MESSAGE = 1000  # characters; the rest is not read
UNDO_DEPTH = 20
NO_PREFERENCE = "I don't mind"


@dataclass
class Exchange:
    """One message being answered."""

    state: ChatState
    sentences: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    items: list[int] = field(default_factory=list)

    def say(self, sentence: str) -> None:
        self.sentences += [sentence] if sentence else []


class Chat:
    """Holds no conversation of its own: each call takes a state and returns the next."""

    def __init__(self, run: Run) -> None:
        agent = run.live_agent
        self.agent = replace(agent, recommender=agent.recommender.for_people())
        self.data, self.ontology, self.titles = run.data, run.data.ontology, run.data.catalog.titles
        self.facts = Facts(run.data.dataset)
        self.shortlister = Shortlister(self.agent, self.facts)
        aliases = all_aliases(self.ontology, run.templates)
        self.names = NameFinder(self.facts, aliases, run.data.popularity)

    @property
    def greeting(self) -> str:
        item = self.ontology.item
        return f"Tell me what kind of {item} you are looking for, or name one that you liked."

    def check_user(self, user: str | None) -> None:
        if user is not None and user not in self.data.dataset.user_index:
            raise InputError(f"the run's dataset has no user {user!r}")

    def respond(self, state: ChatState, text: str) -> tuple[ChatState, Reply]:
        self.check_user(state.user)
        exchange = Exchange(state.model_copy(deep=True))
        if len(text) > LONGEST_MESSAGE:
            exchange.say("That was a long message, so I read only its start.")
        self._answer(exchange, " ".join(text[:LONGEST_MESSAGE].split()))
        ids = self.data.catalog.ids
        return exchange.state, Reply(
            reply=" ".join(exchange.sentences),
            understood=exchange.state.wishes.values,
            excluded=exchange.state.wishes.excluded,
            items=[Item(id=ids[item], title=self.titles[item]) for item in exchange.items],
            suggestions=exchange.suggestions,
        )

    def _answer(self, exchange: Exchange, text: str) -> None:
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
        if not rest and not moves & {"settled", "recommend"} and moves & {"yes", "no"}:
            rest = text if state.question else ""
            moves |= {"more"} if "no" in moves and state.shown and not state.question else set()

        understood = self._take_in(exchange, rest) if rest else False
        if understood is None:  # a question about an item, which has been answered
            return
        if changed := state.wishes != before:
            exchange.sentences.insert(len(moves & {"greet", "restart"}), self._news(before, state))
            state.passed, state.question = [], None
            if "undo" not in moves:
                state.earlier = [*state.earlier, before][-UNDO_DEPTH:]
        if state.doubts:
            doubt = state.doubts[0]
            phrase = wording.value_phrase(self.ontology.facet(doubt.facet), doubt.values)
            exchange.say(f"Did you mean {phrase}?")
            exchange.suggestions = ["Yes", "No"]
        elif changed or understood or moves & {"more", "recommend"}:
            self._act(exchange, must_list=bool(moves & {"more", "recommend"} or state.shown))
        else:
            self._carry_on(exchange, moves, text)

    def _news(self, before: Wishes, state: ChatState) -> str:
        news = [wording.changes(before, state.wishes, self.ontology)]
        for ids, old, sentence in [
            (state.wishes.liked, before.liked, "I'll look for something like {}."),
            (state.wishes.refused, before.refused, "I'll leave out {}."),
        ]:
            if new := self.shortlister.rows([item for item in ids if item not in old]):
                news.append(sentence.format(wording.listing(self.titles[item] for item in new)))
        return " ".join(filter(None, news)) or "Okay."

    def _settle_doubt(self, state: ChatState, confirmed: bool, rest: str) -> str:
        """Returns what else the message says."""
        doubt = state.doubts.pop(0)
        if confirmed:
            listening.want(state.wishes, self.facts, doubt.facet, doubt.values)
            state.doubts = [other for other in state.doubts if other.values != doubt.values]
        return rest.partition(",")[2]

    def _take_in(self, exchange: Exchange, text: str) -> bool | None:
        """Update the wishes. Returns whether anything was understood, or None if it is answered."""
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
            if not listening.go_beyond(state.wishes, self.facts, facet, direction, meant or shown):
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
            if asks or has_cue("like", text) or not states_wish:
                meant = self.shortlister.rows([state.focus or state.shown[0]])
        if meant and self._speak_of_items(exchange, meant, text, asks):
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
        self._take_rare_values(state, names, text)
        state.doubts = [] if names.rare or comparison else heard.doubts[:2]
        return bool(heard or meant or names.rare or comparison)

    def _speak_of_items(self, exchange: Exchange, items: list[int], text: str, asks: bool) -> bool:
        """Answer a question about `items` and return True, or note a liking or a refusal."""
        state, ids = exchange.state, [self.data.catalog.ids[item] for item in items]
        wishes, state.focus = state.wishes, ids[-1]
        likes = has_cue("like", text)
        if has_cue("why", text):
            exchange.say(" ".join(explain(self.shortlister, state, item) for item in items))
        elif asks and not (likes and not has_cue("pronoun", text)):
            exchange.say(" ".join(answer_about(self.shortlister, item, text) for item in items))
        elif has_cue("choose", text):
            exchange.say(f"Good choice. Enjoy {self.titles[items[0]]}!")
        elif not likes and ids[0] in state.shown and not has_cue("refuse", text):
            exchange.say(answer_about(self.shortlister, items[0], text))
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
            listening.absorb(state.wishes, self.facts, listening.Understanding(*meaning, []), False)

    def _act(self, exchange: Exchange, must_list: bool) -> None:
        """Let the policy choose between a question and a list."""
        state = exchange.state
        shortlist = self.shortlister(state, LIST_LENGTH)
        situation = shortlist.situation
        preferences = self.agent.decide(situation).log_chances[0]
        # The policy learned on longer lists than a chat shows, and so would stop too soon.
        hopeful = situation.scores[0].softmax(0)[shortlist.ranking].sum() >= ENOUGH_CHANCE
        if len(state.asked) < FEWEST_QUESTIONS and not hopeful:
            preferences = preferences[:-1]
        action = int(preferences.argmax())
        must_list |= not preferences.isfinite().any()
        must_list |= len(state.asked) >= MOST_QUESTIONS or shortlist.matches <= LIST_LENGTH
        must_list |= len(state.wishes.dontcare) >= 2 or bool(state.wishes.liked)
        if must_list or action == self.data.n_facets:
            self._list(exchange, shortlist)
        else:
            state.question = self.ontology.facets[action].name
            state.asked.append(state.question)
            self._ask(exchange, shortlist)

    def _ask(self, exchange: Exchange, shortlist: Shortlist) -> None:
        """The pending question, with the answers that are likeliest by now."""
        index = self.ontology.facet_index[str(exchange.state.question)]
        facet, (start, end) = self.ontology.facets[index], self.ontology.offsets[index : index + 2]
        chances = self.data.answer_chances(shortlist.situation.scores.softmax(1))[0, start:end]
        top = chances.topk(min(MOST_SUGGESTIONS, len(chances)))
        likely = top.indices[top.values > 0].tolist()
        exchange.say(questions_for(facet)[0])
        exchange.suggestions = [
            facet.values[v] for v in (sorted(likely) if facet.bounds else likely)
        ]
        exchange.suggestions.append(NO_PREFERENCE)

    def _list(self, exchange: Exchange, shortlist: Shortlist) -> None:
        state, items = exchange.state, shortlist.ranking.tolist()
        state.question = state.focus = None
        if not items:
            exchange.say("That was everything I have.")
            exchange.suggestions = ["Start over"]
            return
        phrases = wording.wish_phrases(state.wishes, self.ontology)
        missed = [phrases[name] for name, fails in shortlist.unmet.items() if fails[items].any()]
        if missed:
            lead = "Nothing else matches" if shortlist.matches else "Nothing matches"
            given_up = wording.listing(missed, "or")
            exchange.say(
                f"{lead} everything you asked for. These come closest, but miss {given_up}:"
            )
        elif len(items) == 1:
            exchange.say("This one matches:")
        else:
            exchange.say("Here are some more:" if state.passed else "Here is what I recommend:")
        exchange.items = items
        state.shown = [self.data.catalog.ids[item] for item in items]
        state.passed += state.shown
        exchange.suggestions = [
            "Show me more",
            "More like the first",
            "Why the first?",
            "Start over",
        ]

    def _carry_on(self, exchange: Exchange, moves: set[str], text: str) -> None:
        """Answer a message that changed nothing, and pick up where the conversation was."""
        state = exchange.state
        if "thank" in moves:
            exchange.say("You're welcome. Enjoy!")
            return
        if "recap" in moves:
            phrases = wording.wish_phrases(state.wishes, self.ontology).values()
            exchange.say(f"So far: {'; '.join(phrases)}." if phrases else "Nothing so far.")
        elif "undo" in moves:
            exchange.say("There is nothing to take back.")
        elif "help" in moves or ("options" in moves and not state.question):
            labels = [facet.label for facet in self.ontology.facets if facet.ask_people]
            exchange.say(
                f"I recommend by {wording.listing(labels[:8] or ['name'])}. You can rule things "
                'out, ask about what I list, and say "undo" or "start over".'
            )
        elif text and not moves:
            exchange.say("Sorry, I didn't catch that.")
        if state.question:
            self._ask(exchange, self.shortlister(state, 0))
        elif state.shown:
            exchange.say("Ask me about any of these, or tell me what to change.")
            exchange.suggestions = ["Show me more", "Start over"]
        elif state.wishes == Wishes():
            exchange.say(self.greeting)
            exchange.suggestions = ["Surprise me"]
        else:
            self._act(exchange, must_list=False)
