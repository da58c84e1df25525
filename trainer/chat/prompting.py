"""The agent's next move: a question, a list, or a nudge."""

from trainer.chat import wording
from trainer.chat.exchange import Exchange
from trainer.chat.messages import ChatState, Wishes
from trainer.chat.shortlist import Shortlist, Shortlister
from trainer.language.schemas import questions_for

LIST_LENGTH = 5
FEWEST_QUESTIONS, MOST_QUESTIONS = 2, 4  # before a first list, whatever the policy would do
ENOUGH_CHANCE = 0.3  # of a list holding the wanted item, for it to be shown without a question
MOST_SHRUGS = 2  # facets without a preference, after which asking more would be tiresome
MOST_MISSES = 2  # answers in a row that were not understood, after which a question is given up
MOST_SUGGESTIONS = 4
NO_PREFERENCE = "I don't mind"


class Prompter:
    def __init__(self, shortlister: Shortlister) -> None:
        self.shortlister, self.agent, self.data = shortlister, shortlister.agent, shortlister.data
        self.ontology = self.data.ontology
        self.greeting = (
            f"Tell me what kind of {self.ontology.item} you are looking for, "
            "or name one that you liked."
        )
        labels = [facet.label for facet in self.ontology.facets if facet.ask_people]
        self._abilities = f"I recommend by {wording.listing(labels[:8] or ['name'])}."

    def act(self, exchange: Exchange, must_list: bool) -> None:
        state = exchange.state
        shortlist = self.shortlister(state, LIST_LENGTH)
        facet = None if must_list else self._next_question(state, shortlist)
        if facet is None:
            self._list(exchange, shortlist)
        else:
            state.question = self.ontology.facets[facet].name
            state.asked.append(state.question)
            self._ask(exchange, shortlist)

    def _next_question(self, state: ChatState, shortlist: Shortlist) -> int | None:
        """The policy's choice of a facet, or None for a list, within what people put up with."""
        wishes, situation = state.wishes, shortlist.situation
        if (
            len(state.asked) >= MOST_QUESTIONS
            or len(wishes.dontcare) >= MOST_SHRUGS
            or shortlist.matches <= LIST_LENGTH
            or wishes.liked
            or not situation.askable.any()
        ):
            return None
        preferences = self.agent.act(situation).log_chances[0]
        # The policy learned on longer lists than a chat shows, and so would stop too soon.
        hopeful = situation.scores[0].softmax(0)[shortlist.ranking].sum() >= ENOUGH_CHANCE
        if preferences.argmax() == self.data.n_facets and (
            hopeful or len(state.asked) >= FEWEST_QUESTIONS
        ):
            return None
        if situation.askable[0, 0]:  # a dataset's first facet is the one that people expect
            return 0
        return int(
            preferences[:-1].clamp(min=-1e9).masked_fill(~situation.askable[0], -1e10).argmax()
        )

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

    def carry_on(self, exchange: Exchange, moves: set[str]) -> None:
        """Answer a message that changed nothing, and pick up where the conversation was."""
        state = exchange.state
        if "thank" in moves:
            exchange.say("You're welcome. Enjoy!")
            return
        if "repeat" in moves and state.shown and not state.question:
            exchange.say("Here is the list again:")
            exchange.items = self.shortlister.rows(state.shown)
            return
        if "recap" in moves:
            phrases = wording.wish_phrases(state.wishes, self.ontology).values()
            exchange.say(f"So far: {'; '.join(phrases)}." if phrases else "Nothing so far.")
        elif "undo" in moves:
            exchange.say("There is nothing to take back.")
        elif "help" in moves or ("options" in moves and not state.question):
            exchange.say(
                f"{self._abilities} You can rule things out, ask about what I list, "
                'and say "undo" or "start over".'
            )
        elif "count" in moves:
            matches = self.shortlister(state, 0).matches
            exchange.say(f"{matches:,} {'matches' if matches == 1 else 'match'} so far.")
        elif "complain" in moves:
            exchange.say(f"Sorry about that. {self._abilities}")
        elif state.misses:
            exchange.say("Sorry, I didn't catch that.")
            exchange.say(self._abilities if state.misses == 1 else "")
        if state.misses >= MOST_MISSES:
            state.question = None
        if state.question:
            self._ask(exchange, self.shortlister(state, 0))
        elif state.shown:
            exchange.say("Ask me about any of these, or tell me what to change.")
            exchange.suggestions = ["Show me more", "Start over"]
        elif state.wishes == Wishes():
            exchange.say(self.greeting)
            exchange.suggestions = ["Surprise me"]
        else:
            self.act(exchange, must_list=False)
