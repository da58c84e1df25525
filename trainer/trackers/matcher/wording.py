"""A sentence's shape around its values: cue words, clauses and the reach of negation."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources

VALUE = "VALUE"  # the word, and the cue, that stands in for a value
_CUES: dict[tuple[str, ...], str] = {
    tuple(phrase.split()): cue
    for cue, phrases in tomllib.loads(
        (resources.files(__package__) / "cues.toml").read_text("utf-8")
    ).items()
    for phrase in phrases
} | {(VALUE,): VALUE}
CUE_WORDS = frozenset(word for phrase in _CUES for word in phrase)
SINGLE_CUES = frozenset(phrase[0] for phrase in _CUES if len(phrase) == 1)
# A facet that is asked for with one of these words is shrugged at with the others.
QUESTION_WORDS = {
    "who": ("who", "whoever", "anyone", "anybody"),
    "where": ("where", "wherever", "anywhere"),
    "when": ("when", "whenever", "anytime"),
}
SHRUGS_AT_ONE = frozenset(word for words in QUESTION_WORDS.values() for word in words[1:])
_LONGEST_FROM: dict[str, int] = {p[0]: len(p) for p in sorted(_CUES, key=len)}
_NEGATIONS = frozenset(["NOT", "NO", "NOTHING"])
_REFUSALS = _NEGATIONS | {"EXCEPT", "DISLIKE", "DROP"}
_INDIFFERENT = frozenset(["CARE", "MIND", "KNOW", "SURE"])
_BREAKS = frozenset(["STOP", "COMMA", "BUT", "ONLY", "AND", "IF", "EXCEPT"])
_PATH, _REACH = 3, 12  # cues on either side of a word, within this many words


@dataclass(frozen=True)
class Clause:
    start: int
    stop: int
    cues: tuple[str, ...]

    @property
    def indifference(self) -> str:
        """How the clause shrugs, if it does: "whatever", "I don't care", "any"."""
        if "WHATEVER" in self.cues:
            return "whatever"
        negated = False
        for cue in self.cues:
            if negated and cue in _INDIFFERENT:
                return "uncaring"
            negated |= cue in _NEGATIONS or cue == "HAVENT"
        if "ANY" in self.cues or "ANYTHING" in self.cues:
            return "not any" if negated else "any"
        return "drop" if "DROP" in self.cues else ""


class Wording:
    """`words` have one `VALUE` for each value. Positions are those of `words`."""

    def __init__(self, words: list[str], topics: Iterable[int]) -> None:
        self.words = words
        self.cues, self.idioms = _cues(words)
        self._topics = set(topics)  # where a facet is named
        self.scopes = self._scopes()
        self.clauses = self._clauses()

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else "|"

    @property
    def adds(self) -> bool:
        """Do its values join earlier ones, as in "and also a romance"?"""
        closing = [word for word in self.words[-3:] if word.isalpha()][-1:]
        also = "ALSO" in self.cues or self.word(0) == "and" or closing == ["too"]
        return also and "CHANGE" not in self.cues

    def stance_cues(self, first: int, last: int) -> list[str]:
        """What shows whether the words from `first` to `last` are wanted or refused."""
        before = self._path(self.cues[max(first - _REACH, 0) : first][::-1])
        after = self._path(self.cues[last + 1 : last + 1 + _REACH])
        scope = self.scopes[first]
        near = not _REFUSALS.isdisjoint(self.cues[max(first - 5, 0) : first])
        return [
            f"scope {scope}",
            f"scope {scope} near={near}",
            f"scope {scope} after {self.word(first - 1)}",
            f"scope {scope} then {after[0]}",
            *(f"before {' '.join(before[:length])}" for length in range(1, len(before) + 1)),
            *(f"after {' '.join(after[:length])}" for length in range(1, len(after) + 1)),
        ]

    @staticmethod
    def _path(cues: list[str]) -> list[str]:
        path = [*filter(None, cues), "STOP"]
        return path[: min(_PATH, path.index("STOP") + 1)]

    def _scopes(self) -> list[str]:
        """For each word, how the last refusal bears on it: directly, through a list, or not."""
        scopes, scope, previous = [], "", ["", ""]
        for at, cue in enumerate(self.cues):
            scopes.append(scope)
            if cue:
                scope = self._next_scope(scope, at, previous)
                previous.append(cue)
        return scopes

    def _next_scope(self, scope: str, at: int, previous: list[str]) -> str:
        cue, last = self.cues[at], previous[-1]
        if cue == VALUE:
            return "past" if scope in ("refused", "listed") else "" if scope == "comma" else scope
        if cue in _REFUSALS:
            if last == "IF" or (previous[-2] == "IF" and last == "I"):
                return "unless"
            return "" if last == "NOT" and cue in ("DISLIKE", "DROP") else "refused"
        if cue == "BUT":
            near = self.cues[max(at - 4, 0) : at]
            leaves_out = {"ANY", "ANYTHING", "WHATEVER"} & {*near} and scope != "refused"
            direct = last != "FINE" and last != VALUE and self.word(at + 1) not in ("it", "i")
            return "refused" if leaves_out and direct else ""
        if scope == "refused":
            if cue in _INDIFFERENT and self.words[at] not in ("particular", "say"):
                return "shrugged"
            hyphen = self.words[at] == "-" and self.word(at - 1) == "non"
            ends = cue in ("STOP", "COMMA", "CHANGE", "THANKS", "AND", "I", "ONLY")
            goes_on = (
                hyphen
                or (cue == "I" and last == "THINK")
                or self.words[at] in ("so", "show", "give")
            )
            return "" if ends and not goes_on else scope
        if scope in ("past", "comma") and cue == "OR":
            return "listed"
        if scope == "past" and cue in ("COMMA", "AND"):
            return "listed" if self._list_goes_on(at) else cue.lower()
        return "" if cue in _BREAKS | {"I", "CHANGE", "WANT"} else scope

    def _list_goes_on(self, at: int) -> bool:
        """Is this the comma of "no A, B or C"?"""
        rest = self.cues[at + 1 : at + 5]
        return rest[:2] == [VALUE, "OR"] or rest[:3] == [VALUE, "COMMA", "OR"]

    def _clauses(self) -> list[Clause]:
        starts = [0]
        for at, cue in enumerate(self.cues):
            if cue in _BREAKS and at > starts[-1] and not self._joins_topics(starts[-1], at):
                starts.append(at)
        return [
            Clause(start, stop, tuple(filter(None, self.cues[start:stop])))
            for start, stop in zip(starts, [*starts[1:], len(self.words)], strict=True)
        ]

    def _joins_topics(self, start: int, at: int) -> bool:
        """Is this the "and" of "price and area do not matter", or of "any price and area"?"""
        following = at + 1 + (self.word(at + 1) == "the")
        if self.cues[at] not in ("AND", "COMMA") or not {at - 1, following} <= self._topics:
            return self.words[at] == "-"
        so_far = Clause(start, at, tuple(filter(None, self.cues[start:at])))
        bare = all(n in self._topics or self.words[n] in ("the", ",") for n in range(start, at))
        return bare or bool(so_far.indifference)


def _cues(words: list[str]) -> tuple[list[str], set[int]]:
    """The cue at the first word of each phrase, and the positions in phrases of several words."""
    cues, idioms, at = [""] * len(words), set[int](), 0
    while at < len(words):
        longest = min(_LONGEST_FROM.get(words[at], 0), len(words) - at)
        length = next((n for n in range(longest, 0, -1) if tuple(words[at : at + n]) in _CUES), 0)
        if length:
            cues[at] = _CUES[tuple(words[at : at + length])]
        if length > 1:
            idioms.update(range(at, at + length))
        at += length or 1
    return cues, idioms
