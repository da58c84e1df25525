"""The default agent against the dissertation's best, and what each of its parts adds."""

from typing import Any

from trainer.recommenders.posterior import PosteriorRecommender
from trainer.recommenders.probabilistic import PersonalizedRecommender
from trainer.reproduce.experiments import Experiment, Group, Plan, comparison
from trainer.reproduce.sweeps import Sweep
from trainer.settings import USERS

SEEDS = 3  # unless --seeds or --quick is given
COMPARED_USERS = ("impatient", "forgetful")


def posterior_dialogues(base: Sweep) -> Plan:
    groups: list[Group] = [
        {
            f"{user}: {agent}": base.trials(usual=SEEDS, agent=agent, user=USERS[user])
            for agent in ("pa", "posterior", *base.own(USERS[user]))
        }
        for user in COMPARED_USERS
    ]
    note = "Each agent is trained for each user."
    return comparison("posterior against pa", groups, note)


def posterior_ranking(base: Sweep) -> Plan:
    group: Group = {
        "PR": base.rankings(PersonalizedRecommender, SEEDS, agent="pa"),
        "PR, seen items left out": base.rankings(
            PersonalizedRecommender, SEEDS, agent="pa", hide_seen=True
        ),
        "posterior": base.rankings(PosteriorRecommender, SEEDS, agent="posterior"),
    }
    note = "Each recommender hears through its agent's tracker."
    return comparison("MRR@100 by the number of facets said", [group], note)


def posterior_parts(base: Sweep) -> Plan:
    steps: dict[str, dict[str, Any]] = {
        "pa": {"agent": "pa"},
        "with matcher": {"agent": "pa", "tracker": "matcher"},
        "and seen items left out": {"agent": "pa", "tracker": "matcher", "hide_seen": True},
        "and posterior recommender": {"agent": "posterior", "policy": "ranking"},
        "and compact state (posterior)": {"agent": "posterior"},
        "posterior with lstm": {"agent": "posterior", "tracker": "lstm"},
    }
    group: Group = {row: base.trials(**changes) for row, changes in steps.items()}
    return comparison("From pa to posterior, a part at a time, with the impatient user", [group])


EXPERIMENTS: dict[str, Experiment] = {
    "posterior-dialogues": posterior_dialogues,
    "posterior-ranking": posterior_ranking,
    "posterior-parts": posterior_parts,
}
