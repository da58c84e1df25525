"""Changes to earlier wishes: dropping one, allowing a refused value, moving a value."""

from trainer.agents.facets.base import FacetAgent
from trainer.chat import listening
from trainer.chat.facts import Facts
from trainer.chat.messages import Wishes
from trainer.chat.moves import has_cue
from trainer.chat.names import Names
from trainer.trackers.tracking import Understanding


def take_back(wishes: Wishes, facts: Facts, text: str, heard: Understanding, names: Names) -> bool:
    """Drop the facets or values that `text` names. Returns whether there were any."""
    before = wishes.model_copy(deep=True)
    held = {*wishes.values, *wishes.excluded, *wishes.limits, *wishes.dontcare}
    for name, values in [*heard.values.items(), *heard.excluded.items()]:
        listening.withdraw(wishes, name, values)
    for name, value in (pair for options in names.rare for pair in options):
        listening.withdraw(wishes, name, [value])
    for name, values in (*before.values.items(), *before.excluded.items()):
        listening.withdraw(wishes, name, [v for v in values if v.casefold() in text.casefold()])
    if wishes == before and held and (topic := facts.topic(text, sorted(held))):
        for name in facts.facets_named(text) or [topic]:
            wishes.forget(name)
    if wishes == before:
        return False
    for name, values in heard.values.items():  # "forget comedy, I want drama"
        if new := [value for value in values if value not in before.values.get(name, [])]:
            listening.want(wishes, facts, name, new, adding=True)
    return True


def allow(wishes: Wishes, heard: Understanding) -> bool:
    """After a refusal, "comedies are fine" lets them in again, and does not ask for them."""
    refused = all({*values} <= {*wishes.excluded.get(n, [])} for n, values in heard.values.items())
    if not (heard.values and refused) or heard.excluded or heard.dontknow:
        return False
    for name, values in heard.values.items():
        listening.withdraw(wishes, name, values)
    return True


def move_value(wishes: Wishes, facts: Facts, agent: FacetAgent, text: str) -> bool:
    """ "I meant the country, not the language": the same name under another facet."""
    clauses = [c for c in text.replace(" not ", ", not ").split(",") if not has_cue("refuse", c)]
    for facet in facts.facets_named(" ".join(clauses))[:1]:
        if facet in wishes.values:
            return True
        for other, values in reversed(wishes.values.items()):
            heard = listening.hear(agent, " or ".join(values), facet).sure
            if facet in heard.values:
                wishes.forget(other)
                listening.want(wishes, facts, facet, heard.values[facet])
                return True
    return False
