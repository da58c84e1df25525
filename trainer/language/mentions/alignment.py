"""Locates the values that labelled turns are known to state, and learns aliases on the way."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

from trainer.data.ontology import Ontology
from trainer.language.mentions.evidence import Evidence, Labelled, Place, Slot
from trainer.language.mentions.finder import MentionFinder
from trainer.language.mentions.mention import Aliases, Match
from trainer.language.mentions.quantities import COMPARING_WORDS
from trainer.language.mentions.topics import polar_values
from trainer.language.mentions.words import Sentence, without_marks
from trainer.language.starters import starter_templates
from trainer.language.turns import Turn, as_list

WEIGHTS: dict[str, float] = tomllib.loads(
    (resources.files(__package__) / "alignment.toml").read_text("utf-8")
)
ROUNDS = 3  # what one round locates is evidence for the next
SURE = 0.6  # the probability from which a place is taken
LONGEST_SENTENCE = 200  # words; a longer text is left to a person

Choice = tuple[Slot, list[Place], list[dict[str, float]]]  # its candidates and their features


class Alignment:
    """The turns' slots, located as far as the evidence allows. A turn's `spans` are trusted."""

    def __init__(self, ontology: Ontology, turns: Sequence[Turn], aliases: Aliases) -> None:
        self.ontology = ontology
        self._polar = {facet.name for facet in ontology.facets if polar_values(facet)}
        finder = MentionFinder(ontology, aliases)
        self.ranges = set(finder.scales)  # facets whose values are amounts
        self.turns = [self._labelled(turn, finder) for turn in turns]
        self._starters = list(self._starter_frames())

    def solve(self, sure: float = SURE) -> None:
        for _ in range(ROUNDS):
            self.decide(list(self.choices()), WEIGHTS, sure)

    def choices(self) -> Iterator[list[Choice]]:
        """For each turn, the candidates of its unmarked slots."""
        waiting = [
            turn
            for turn in self.turns
            if not all(slot.marked for slot in turn.slots)
            and len(turn.sentence.words) <= LONGEST_SENTENCE
        ]
        evidence = Evidence([*self._starters, *self.turns] if waiting else [])
        for turn in waiting:
            choices = []
            for slot in turn.slots:
                if not slot.marked:
                    places = evidence.candidates(turn, slot)
                    features = [evidence.features(turn, slot, place) for place in places]
                    choices.append((slot, places, features))
            yield choices

    @staticmethod
    def decide(turns: list[list[Choice]], weights: Mapping[str, float], sure: float = SURE) -> None:
        """Give each slot its likeliest place, the surest slot first, without overlaps."""
        for choices in turns:
            odds = {
                slot: {
                    place: math.exp(sum(weights.get(name, 0) * x for name, x in reasons.items()))
                    for place, reasons in zip(places, features, strict=True)
                }
                for slot, places, features in choices
            }
            while odds:
                slot = max(odds, key=lambda slot: max(odds[slot].values(), default=0))
                own = odds.pop(slot)
                place = max(own, key=own.__getitem__, default=(0, 0))
                # A rival slot with the same claim makes it doubtful which of the two is meant.
                rivals = sum(other.get(place, 0) for other in odds.values())
                slot.confidence = own.get(place, 0) / (1 + sum(own.values()) + rivals)
                slot.place = place if slot.confidence >= sure else None
                if slot.place:
                    start, stop = place
                    for other, left in odds.items():
                        odds[other] = {p: left[p] for p in left if p[1] <= start or stop <= p[0]}

    def aliases(self) -> dict[tuple[str, str], list[str]]:
        """The phrases located for each value, other than its name, slips and amounts."""
        forms: dict[tuple[int, tuple[str, ...]], Counter[str]] = defaultdict(Counter)
        for turn in self.turns:
            for slot in turn.slots:
                if slot.place and len(slot.values) == 1 and not self._is_amount(turn, slot):
                    matches = {m.match for m in slot.mentions if m[:2] == slot.place}
                    if not matches & {Match.EXACT, Match.QUANTITY, Match.TYPO, Match.INFLECTED}:
                        words = without_marks(turn.sentence.words[slice(*slot.place)])
                        written = turn.sentence.written(*slot.place)
                        forms[slot.values[0], words][written] += 1
        names = list(self.ontology.value_index)
        learned = defaultdict(list)
        for (value, words), uses in sorted(forms.items()):
            if words:
                learned[names[value]].append(uses.most_common(1)[0][0])
        return dict(learned)

    def _is_amount(self, turn: Labelled, slot: Slot) -> bool:
        said = turn.sentence.words[slice(*slot.place or (0, 0))]
        numeric = any(word[:1].isdigit() for word in said) or {*said} <= COMPARING_WORDS
        return numeric and slot.facet in self.ranges

    def _labelled(self, turn: Turn, finder: MentionFinder) -> Labelled:
        sentence = Sentence(turn.text)
        mentions = finder.find(sentence) if len(sentence.words) <= LONGEST_SENTENCE else []
        slots = []
        for name, stated in (turn.exclude | turn.inform).items():
            indices = [self.ontology.value_index.get((name, value)) for value in as_list(stated)]
            values = tuple(sorted(index for index in indices if index is not None))
            if name in self._polar or not values or len(values) < len(indices):
                continue
            own = [mention for mention in mentions if not set(values).isdisjoint(mention.values)]
            slot = Slot(self.ontology.facet_index[name], values, own)
            if name in turn.spans and (words := sentence.within(turn.spans[name])):
                slot.place, slot.confidence, slot.marked = (words[0], words[-1] + 1), 1, True
            elif len(slot.literal) == 1:
                slot.place = slot.literal[0][:2]
            slots.append(slot)
        return Labelled(sentence, slots, mentions)

    def _starter_frames(self) -> Iterator[Labelled]:
        """The starter templates show what frames look like before many are collected."""
        seen = set()
        for template, _ in starter_templates(self.ontology):
            if len(template.slots) == 1 and (pieces := tuple(template.pieces)) not in seen:
                seen.add(pieces)
                start = len(Sentence(pieces[0]).words)
                facet = self.ontology.facet_index[template.slots[0]]
                slot = Slot(facet, (), [], (start, start + 1))
                yield Labelled(Sentence(" _ ".join(pieces)), [slot])
