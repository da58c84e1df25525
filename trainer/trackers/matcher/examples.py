"""From labelled dialogues to the right answer for each of their choices."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from trainer.data.ontology import NO, YES, Ontology
from trainer.language.mentions.topics import polar_values
from trainer.language.turns import Turn, Values, as_list
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.describer import Describer
from trainer.trackers.matcher.scorer import Candidate, Example, Stance


class TurnInContext(NamedTuple):
    turn: Turn
    earlier: dict[str, Values | None]  # what the dialogue had said of each facet; None is a shrug


def distinct_turns(dialogues: Iterable[Sequence[Turn]], limit: float) -> list[TurnInContext]:
    """Up to `limit` distinct turns. Dialogues are read only as far as that takes."""
    distinct: dict[tuple[object, ...], TurnInContext] = {}
    for dialogue in dialogues:
        earlier: dict[str, Values | None] = {}
        for turn in dialogue:
            key = turn.text, repr((turn.requested, turn.inform, turn.exclude, turn.dontknow))
            distinct.setdefault(key, TurnInContext(turn, earlier))
            earlier = earlier | turn.inform | dict.fromkeys(turn.dontknow)
        if len(distinct) >= limit:
            break
    return list(distinct.values())


def examples_of(
    ontology: Ontology, describer: Describer, turns: Iterable[TurnInContext], weight: float = 1.0
) -> Iterator[Example]:
    for turn, earlier in turns:
        for choice in describer.describe(Utterance.of(turn)).choices:
            meant = [
                (at, stance)
                for at, candidate in enumerate(choice)
                for stance in _stances(ontology, candidate, turn)
            ]
            right = [(at, stance) for at, stance in meant if _in_place(ontology, choice[at], turn)]
            # Labels often leave out what is merely said again, so that is neither right nor wrong.
            repeats = meant or any(_repeats(ontology, c, turn, earlier) for c in choice)
            if right or not repeats:
                yield Example(choice, right, weight)


def _stances(ontology: Ontology, candidate: Candidate, turn: Turn) -> Iterator[Stance]:
    facet = ontology.facets[candidate.facet]
    wanted, refused = (as_list(said.get(facet.name, [])) for said in (turn.inform, turn.exclude))
    if candidate.values:
        if _among(ontology, candidate, wanted):
            yield Stance.WANTS
        elif candidate.stances[Stance.REFUSES] and _among(ontology, candidate, refused):
            yield Stance.REFUSES
    elif facet.name in turn.dontknow:
        yield Stance.SHRUGS
    elif wanted and candidate.stances[Stance.WANTS]:
        polar = polar_values(facet)
        if wanted[0] in (polar.get(YES), polar.get(NO)):
            yield Stance.WANTS if wanted[0] == polar.get(YES) else Stance.REFUSES


def _among(ontology: Ontology, candidate: Candidate, values: list[str]) -> bool:
    return any(ontology.values[value] in values for value in candidate.values)


def _in_place(ontology: Ontology, candidate: Candidate, turn: Turn) -> bool:
    name = ontology.facets[candidate.facet].name
    span = turn.spans.get(name)
    if span is None or candidate.span is None or (name in turn.inform and name in turn.exclude):
        return True
    return span[0] < candidate.span[1] and candidate.span[0] < span[1]


def _repeats(
    ontology: Ontology, candidate: Candidate, turn: Turn, earlier: dict[str, Values | None]
) -> bool:
    name = ontology.facets[candidate.facet].name
    if name not in earlier or name in turn.acts:
        return False
    said = earlier[name]
    return not candidate.values if said is None else _among(ontology, candidate, as_list(said))
