"""The one step from a run of format 1 to today's. A stored run itself never changes."""

from typing import Any

# The posterior recommender's first runs lack these. Each starts as zeros, which is neutral.
LATER_WEIGHTS = {
    *("prior.liked_encoder", "prior.liked_decoder", "prior.least_liked", "prior.liked_blend"),
    *("likelihood.volunteering_odds", "likelihood.evenness"),
}


def upgraded(record: Any) -> Any:
    """Format 1 named an agent's parts in a `recipe`, where a run now has the agent's config."""
    match record:
        case {"recipe": {**recipe}, "settings": {"user": {"name": user}} as settings}:
            kept = {"tracker", "hide_seen"}
        case _:
            return record
    if user == "yes-no":
        kept.add("drop_refused")
    elif recipe.get("policy") in ("belief", "ranking", "compact"):
        kept |= {"policy", "algorithm"}
        if recipe.get("recommender") == "fm":  # a MaxEnt whose rule was swapped for a network
            settings = {**settings, "agent": "crm"}
    config = {name: recipe[name] for name in recipe if name in kept}
    return {**record, "settings": settings, "config": config}
