"""Answers about a recommended item: what it is, and why it was chosen."""

import numpy as np

from trainer.chat import wording
from trainer.chat.messages import ChatState
from trainer.chat.shortlist import Shortlister

POPULAR_SHARE = 0.1  # of the catalog


def answer_about(shortlister: Shortlister, item: int, question: str, named: list[str]) -> str:
    """The facet `named` by a value in `question`, or asked for, or else all that is known."""
    facts = shortlister.facts
    title, known = facts.catalog.titles[item], facts.of(item)
    topic = named[0] if named else facts.topic(question)
    if topic is None:
        return wording.describe(title, known, facts.ontology)
    if topic not in known:
        return f"I don't know the {facts.ontology.facet(topic).label} of {title}."
    return wording.describe(title, {topic: known[topic]}, facts.ontology)


def explain(shortlister: Shortlister, state: ChatState, item: int) -> str:
    data, facts = shortlister.data, shortlister.facts
    titles, unmet = data.catalog.titles, shortlister.unmet(state.wishes)
    phrases = wording.wish_phrases(state.wishes, data.ontology)
    met = [phrases[name] for name, fails in unmet.items() if not fails[item]]
    missed = [phrases[name] for name, fails in unmet.items() if fails[item]]
    reasons = [f"it fits what you asked for ({'; '.join(met)})"] if met else []

    named = shortlister.rows(state.wishes.liked)
    history = data.history[[shortlister.user(state)]]
    favourites = named or history.indices[history.data == history.data.max(initial=0)].tolist()
    if others := [other for other in favourites if other != item]:
        closest = others[int(shortlister.likeness([item])[others].argmax())]
        own, theirs = data.catalog.values_of(item), data.catalog.values_of(closest)
        shared = [
            (
                facts.having(name, [value]).sum(),
                wording.value_phrase(data.ontology.facet(name), [value]),
            )
            for name, values in own.items()
            for value in values
            if value in theirs.get(name, []) and data.ontology.facet(name).ask_people
        ]
        if shared:
            rarest = wording.listing(phrase for _, phrase in sorted(shared)[:2])
            reasons.append(f"you liked {titles[closest]}, which also has {rarest}")
    if data.popularity[item] > np.quantile(data.popularity, 1 - POPULAR_SHARE):
        reasons.append(f"it is among the most popular ({data.popularity[item]:,} people chose it)")
    because = "; also, ".join(reasons) or "it ranks highest of what is left"
    caveat = f" It does not fit {wording.listing(missed)}." if missed else ""
    return f"I suggested {titles[item]} because {because}.{caveat}"
