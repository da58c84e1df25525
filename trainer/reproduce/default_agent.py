"""The default agent against the dissertation's best, and what each of its parts adds."""

from typing import Any

from trainer.reproduce.experiments import Experiment, Group, Plan, comparison
from trainer.reproduce.trials import Trial
from trainer.settings import USERS, TrainSettings

SEEDS = 3
COMPARED_USERS = ("impatient", "forgetful")


def _over_seeds(base: TrainSettings, recommender: str | None = None, **changes: Any) -> list[Trial]:
    seeds = range(base.seed, base.seed + (1 if base.quick else SEEDS))
    return [Trial(base.but(seed=seed, **changes), recommender) for seed in seeds]


def posterior_dialogues(base: TrainSettings) -> Plan:
    groups: list[Group] = [
        {
            f"{user}: {agent}": _over_seeds(base, agent=agent, user=USERS[user])
            for agent in ("pa", "posterior")
        }
        for user in COMPARED_USERS
    ]
    note = f"Each agent is trained for each user. In full, {SEEDS} seeds are pooled."
    return comparison("posterior against pa", groups, note)


def posterior_ranking(base: TrainSettings) -> Plan:
    group: Group = {
        "PR": _over_seeds(base, "pr", agent="pa"),
        "PR, seen items left out": _over_seeds(base, "pr", agent="pa", hide_seen=True),
        "posterior": _over_seeds(base, "posterior", agent="posterior"),
    }
    note = f"Each recommender hears through its agent's tracker. In full, {SEEDS} seeds are pooled."
    return comparison("MRR@100 by the number of facets said", [group], note)


def posterior_parts(base: TrainSettings) -> Plan:
    steps: dict[str, dict[str, Any]] = {
        "pa": {"agent": "pa"},
        "with matcher": {"agent": "pa", "tracker": "matcher"},
        "and seen items left out": {"agent": "pa", "tracker": "matcher", "hide_seen": True},
        "and posterior recommender": {"agent": "posterior", "policy": "ranking"},
        "and compact state (posterior)": {"agent": "posterior"},
        "posterior with lstm": {"agent": "posterior", "tracker": "lstm"},
    }
    group: Group = {row: [Trial(base.but(**changes))] for row, changes in steps.items()}
    return comparison("From pa to posterior, a part at a time, with the impatient user", [group])


EXPERIMENTS: dict[str, Experiment] = {
    "posterior-dialogues": posterior_dialogues,
    "posterior-ranking": posterior_ranking,
    "posterior-parts": posterior_parts,
}
