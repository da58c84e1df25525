"""The words that a matcher learns before any weights: aliases, facets' topics, everyday words."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from trainer.data.ontology import Ontology
from trainer.language.mentions import Aliases, Match
from trainer.language.mentions.alignment import Alignment
from trainer.language.mentions.evidence import BLANK, Labelled, Place
from trainer.language.mentions.topics import root, roots
from trainer.language.mentions.words import is_content
from trainer.language.turns import Turn
from trainer.trackers.matcher.wording import SHRUGS_AT_ONE, SINGLE_CUES, Wording

TOPIC_USES, TOPIC_SHARE = 5, 0.8  # a topic word is used this often, this mostly for one facet
SHRUG_WEIGHT = 3  # uses
EVERYDAY_USES = 3
LIKELY = 0.3  # a doubtful alias does little harm here, since the scorer learns how far to trust it


class Vocabulary(BaseModel):
    aliases: dict[str, dict[str, list[str]]] = {}  # facet -> value -> phrases
    topics: dict[str, list[str]] = {}  # facet -> roots of words that people use for it
    everyday: list[str] = []  # words used around values, to which slips are corrected

    @property
    def aliases_by_value(self) -> Aliases:
        return {
            (facet, value): phrases
            for facet, values in self.aliases.items()
            for value, phrases in values.items()
        }

    def extended(
        self, ontology: Ontology, turns: Sequence[Turn], given: Aliases, insist_on: int
    ) -> Self:
        """This vocabulary, with the `given` aliases and what `turns` show.

        The values of the first `insist_on` turns get an alias even where their words are unclear.
        """
        known = _merged(self.aliases_by_value, given)
        alignment = Alignment(ontology, turns, known)
        alignment.solve(LIKELY)
        for turn, labelled in zip(turns[:insist_on], alignment.turns, strict=False):
            for slot in labelled.slots:
                if not slot.place and ontology.facets[slot.facet].name not in turn.offered:
                    slot.place = _longest_stretch(labelled.frame())
        aliases: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for (facet, value), phrases in _merged(known, alignment.aliases()).items():
            aliases[facet][value] = list(phrases)
        frames = [labelled.frame() for labelled in alignment.turns]
        uses = Counter(word for frame in frames for word in frame if word.isalpha())
        everyday = {word for word, count in uses.items() if count >= EVERYDAY_USES}
        value_roots = {
            root(labelled.sentence.words[mention.start])
            for labelled in alignment.turns
            for mention in labelled.mentions
            if mention.match is Match.EXACT and mention.stop - mention.start == 1
        }
        barred = value_roots | roots(ontology.item) | set(map(root, SINGLE_CUES))
        topics = _topics(ontology, turns, alignment.turns, barred)
        return type(self)(
            aliases=aliases,
            topics={
                facet.name: sorted({*self.topics.get(facet.name, ()), *topics[facet.name]})
                for facet in ontology.facets
            },
            everyday=sorted({*self.everyday, *everyday}),
        )


def _longest_stretch(frame: list[str]) -> Place | None:
    """All that is said between other values. So long an alias misleads in no other sentence."""
    stretches = []
    for _, places in itertools.groupby(range(len(frame)), lambda at: frame[at] == BLANK):
        if content := [at for at in places if is_content(frame[at])]:
            stretches.append((content[0], content[-1] + 1))
    return max(stretches, key=lambda place: place[1] - place[0], default=None)


def _merged(first: Aliases, second: Aliases) -> Aliases:
    return {
        key: list(dict.fromkeys([*first.get(key, ()), *second.get(key, ())]))
        for key in {**first, **second}
    }


def _topics(
    ontology: Ontology, turns: Sequence[Turn], aligned: list[Labelled], barred: set[str]
) -> dict[str, set[str]]:
    """Words that go with one facet: in the agent's questions, beside its values, in shrugs."""
    texts = set()
    shrugs: Counter[tuple[str, str]] = Counter()
    for turn, labelled in zip(turns, aligned, strict=True):
        frame = labelled.frame()
        if len(turn.requested) == 1:
            question = re.split(r"[.!?,]", turn.agent.strip(".!? "))[-1]
            texts.add((turn.requested[0], question, ""))
        if len(turn.dontknow) == 1:
            for clause in Wording(frame, ()).clauses:
                if clause.indifference:  # "any part of town" is strong evidence
                    words = frame[clause.start : clause.stop]
                    telling = (roots(" ".join(words)) - barred) | (SHRUGS_AT_ONE & {*words})
                    shrugs.update({(turn.dontknow[0], word): SHRUG_WEIGHT for word in telling})
        for slot in labelled.slots:
            if slot.place:
                start, stop = slot.place
                sides = frame[:start][::-1][:2], frame[stop:][:3]
                near = [word for side in sides for word in itertools.takewhile(str.isalpha, side)]
                texts.add((ontology.facets[slot.facet].name, " ".join(near), turn.text))
    together = Counter((facet, word) for facet, text, _ in texts for word in roots(text) - barred)
    together += shrugs
    uses: Counter[str] = Counter()
    for (_, word), count in together.items():
        uses[word] += count
    topics = defaultdict(set)
    for (facet, word), count in together.items():
        if count >= max(TOPIC_USES, TOPIC_SHARE * uses[word]):
            topics[facet].add(word)
    return topics
