"""Fills the primer's sentences with a domain's values."""

import random
import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from importlib import resources

from trainer.data.ontology import NO, YES, Facet, Ontology
from trainer.language.mentions import Aliases
from trainer.language.mentions.scales import Scale
from trainer.language.mentions.topics import polar_values, roots
from trainer.language.turns import Turn, Values
from trainer.trackers.matcher.paraphrasing import Paraphraser, UnsayableError

SENTENCES: dict[str, list[str]] = tomllib.loads(
    (resources.files(__package__) / "primer.toml").read_text("utf-8")
)
_KINDS = {"wishes": 9, "refusals": 5, "corrections": 2, "indifference": 2, "chatter": 3}
_SLOT = re.compile(r"\{([-+=?]?)(\w*)\}")
_YES_OR_NO = re.compile(r"(no|nope|nah|yes|yeah|sure)(,| no| i| just)")
_EITHER = re.compile(r"\(([^()]*)\)")


@dataclass
class _Draft:
    """The meaning of a turn while it is being written."""

    unused: list[Facet]  # facets that it has not spoken of, the next one last
    facet: Facet  # the one that it last spoke of
    inform: dict[str, list[str]] = field(default_factory=dict)
    exclude: dict[str, list[str]] = field(default_factory=dict)
    dontknow: list[str] = field(default_factory=list)
    said: set[str] = field(default_factory=set)


class Primer:
    def __init__(self, ontology: Ontology, aliases: Aliases, rng: random.Random) -> None:
        self._ontology, self._rng = ontology, rng
        self._paraphraser = Paraphraser(ontology, aliases, rng)
        self._facets = [facet for facet in ontology.facets if facet.values]
        self._scales = {facet.name: Scale.of(facet) for facet in self._facets}
        self._polar = {facet.name: polar_values(facet) for facet in self._facets}
        self._owners: dict[str, list[str]] = defaultdict(list)
        for name, value in ontology.value_index:
            self._owners[value].append(name)
        self._shared = {
            facet.name: [value for value in facet.values if len(self._owners[value]) > 1]
            for facet in self._facets
        }

    def turn(self) -> Turn:
        while True:
            try:
                return self._turn()
            except UnsayableError:
                continue

    def _turn(self) -> Turn:
        rng = self._rng
        facets = rng.sample(self._facets, len(self._facets))
        draft = _Draft(facets, facets[-1])
        asked = facets[-1] if rng.random() < 0.5 else None
        offered: dict[str, Values] = {}
        parts = []
        if asked and rng.random() < 0.7:
            if answer := self._answer(draft, offered):
                parts.append(answer)
        elif asked:
            rng.shuffle(facets)  # the user speaks of whatever is on their mind
        while not parts or (len(parts) < 3 and rng.random() < 0.3):
            kind = rng.choices(list(_KINDS), list(_KINDS.values()))[0]
            parts.append(self._fill(kind, draft))
        text = parts[0] + "".join(rng.choice(SENTENCES["joiners"]) + part for part in parts[1:])
        if rng.random() < 0.12 and not (offered or (asked and self._polar[asked.name])):
            text = f"{rng.choice(SENTENCES['openers'])} {text}"
        answered = {*draft.inform, *draft.exclude, *draft.dontknow, *offered}
        if asked and asked.name not in answered and _YES_OR_NO.match(text):
            raise UnsayableError  # it would be taken for an answer
        return Turn(
            text=self._paraphraser.typed(text),
            requested=[asked.name] if asked and not offered else [],
            offered=offered,
            inform=dict(draft.inform),
            exclude=dict(draft.exclude),
            dontknow=draft.dontknow,
        )

    def _answer(self, draft: _Draft, offered: dict[str, Values]) -> str:
        """An answer that names nothing, or "" if the user is to name the facet that was asked."""
        facet, draw = draft.facet, self._rng.random()
        polar = self._polar[facet.name]
        if draw < 0.3:
            kind = "declines" if draw < 0.03 and not polar else "shrugs"
            draft.dontknow.append(facet.name)
        elif draw > 0.85:
            kind = "chatter"
        elif polar and draw < 0.8:
            kind = self._rng.choice(sorted(polar))
            draft.inform[facet.name] = [polar[kind]]
        elif draw < 0.38:
            kind, value = self._rng.choice([YES, NO]), self._rng.choice(facet.values)
            offered[facet.name] = value
            draft.inform |= {facet.name: [value]} if kind == YES else {}
        elif draw < 0.6 and not polar:
            return self._value("+", self._next_facet(draft), draft, clear=True)
        else:
            return ""
        draft.unused.pop()
        return self._fill(kind, draft)

    def _fill(self, kind: str, draft: _Draft) -> str:
        sentence = self._rng.choice(SENTENCES[kind])
        sentence = _EITHER.sub(lambda options: self._rng.choice(options[1].split("|")), sentence)
        draft.facet = draft.unused[-1] if draft.unused else draft.facet
        clear = "{label}" in sentence
        return _SLOT.sub(lambda slot: self._slot(slot[1], slot[2], draft, clear), sentence)

    def _slot(self, sign: str, name: str, draft: _Draft, clear: bool) -> str:
        match name:
            case "item":
                return self._ontology.item
            case "word":
                return self._paraphraser.word()
            case "label" | "other":
                facet = draft.facet if name == "label" else self._rng.choice(self._facets)
                if self._polar[facet.name]:
                    raise UnsayableError
                return facet.label
            case "v":
                return self._value(sign, self._next_facet(draft), draft, clear)
            case "s":
                if self._scales[draft.facet.name] or self._polar[draft.facet.name]:
                    raise UnsayableError
                return self._value(sign, draft.facet, draft, clear)
            case "p":
                return self._phrasing(sign, draft)
            case "it":
                return self._description(sign, draft)
        facet = self._next_facet(draft)
        draft.dontknow.append(facet.name)
        if not name:
            return facet.label
        if not facet.questions:
            raise UnsayableError
        question = self._rng.choice(facet.questions).rstrip("?").casefold()
        hints = [word for word in question.split() if roots(word) - roots(self._ontology.item)]
        if name == "hint" and hints:
            return self._rng.choice(hints)
        if name == "question" and question.startswith(("wh", "how")):
            return question
        raise UnsayableError

    def _next_facet(self, draft: _Draft) -> Facet:
        if not draft.unused:
            raise UnsayableError
        draft.facet = draft.unused.pop()
        return draft.facet

    def _description(self, sign: str, draft: _Draft) -> str:
        rng = self._rng
        shapes = [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (2, 1), (1, 2)]
        before, after = rng.choice(shapes if sign == "+" else shapes[:2])
        words = [rng.choice(["a", "a", "a good", "some", "a nice"])]
        words += [self._value(sign, self._next_facet(draft), draft, False) for _ in range(before)]
        words += [self._ontology.item] if not before or rng.random() < 0.7 else []
        for _ in range(after):
            # "A comedy without Adam Sandler", "a comedy not set in France".
            if sign == "+" and rng.random() < 0.1:
                words += [rng.choice(["not", "but not"]), self._phrasing("-", draft)]
            else:
                words.append(self._phrasing(sign, draft))
        return " ".join(words)

    def _phrasing(self, sign: str, draft: _Draft) -> str:
        facet = self._next_facet(draft)
        if self._polar[facet.name]:
            return f"with {self._value(sign, facet, draft, True)}"
        plain = (f"with {{value}} {facet.label}", f"with {facet.label} {{value}}")
        loose = ("with {value}", "in {value}", "that is {value}")
        phrasing = self._rng.choice(
            2 * facet.phrasings + plain if facet.phrasings else plain + loose
        )
        return phrasing.replace("{value}", self._value(sign, facet, draft, True))

    def _value(self, sign: str, facet: Facet, draft: _Draft, clear: bool) -> str:
        """Words for a random value. Unless the facet is `clear` already, they must show it."""
        if polar := self._polar[facet.name]:
            if (meaning := {"+": YES, "-": NO}.get(sign)) not in polar:
                raise UnsayableError
            draft.inform[facet.name] = [polar[meaning]]
            return facet.label
        if scale := self._scales[facet.name]:
            values, words = self._paraphraser.amount(facet, scale, clear)
        else:
            shared = self._shared[facet.name]
            values = [
                self._rng.choice(shared if shared and self._rng.random() < 0.2 else facet.values)
            ]
            # With nothing to go by, a name belongs to the first facet that has it.
            if not clear and self._owners[values[0]][0] != facet.name:
                raise UnsayableError
            words = self._paraphraser.name(facet, values[0], clear)
        if draft.said & {*values}:
            raise UnsayableError
        draft.said.update(values)
        if sign != "=":
            (draft.inform if sign == "+" else draft.exclude).setdefault(facet.name, []).extend(
                values
            )
        return words
