from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from trainer.agents.facets.maxent import MaxEntropy
from trainer.chat.interview import Interview
from trainer.chat.replay import LoggedDialogue, LoggedTurn, Replay, chance_of_list, replay
from trainer.core.loop import converse, simulate
from trainer.core.talker import Dialogue, Message
from trainer.data.dataset import Split
from trainer.evaluation.off_policy import NoSupport, Weights
from trainer.policies.base import Policy, Preferences
from trainer.settings import IMPATIENT
from trainer.simulation.game import FacetGame
from trainer.trackers.base import Utterance

RULES = IMPATIENT.but(list_length=5)


def interview(run, facets):
    made = Interview(run, RULES)
    made.agent = replace(made.agent, policy=MaxEntropy(run.data, -1.0, facets))
    return made


class Restless(Policy):
    """It follows `rule` more often than not, and otherwise mostly recommends at once."""

    def __init__(self, rule):
        super().__init__(rule.data)
        self.rule = rule

    def forward(self, situation):
        chances = self.rule(situation).logits.softmax(1) + 0.02
        chances[:, -1] += 0.6
        return Preferences(chances.log())


@torch.no_grad()
def log_of(agent, game, count, rng):
    """Each dialogue's log, and its outcome."""
    data, pairs = game.data, game.targets(Split.TEST)
    pairs = pairs[rng.integers(len(pairs), size=count)]
    users, names = game.users(pairs, rng), [*(f.name for f in data.ontology.facets), None]
    logs = [
        LoggedDialogue(data.dataset.user_ids[user], item, [], [])
        for user, item in zip(pairs.users, pairs.items, strict=True)
    ]
    said, returns = users.opening.clone(), torch.zeros(count)
    for step in converse(agent, users, game.reading, torch.Generator().manual_seed(0)):
        for row, number in enumerate(step.live.tolist()):
            chances = dict(zip(names, step.decision.log_chances[row].exp().tolist(), strict=True))
            words, facet = game.repertoire.utterances[said[number]], step.decision.action[row]
            logs[number].turns.append(LoggedTurn(words, names[facet], chances))
            if names[facet] is None:
                logs[number].items.extend(step.situation.scores[row].topk(5).indices.tolist())
        said[step.live] = step.reaction.said
        returns[step.live] += step.reaction.reward
    turns, found = [len(log.turns) for log in logs], [log.target in log.items for log in logs]
    return logs, pd.DataFrame({"return": returns, "turns": turns, "success": found})


def test_estimates_match_the_simulators_true_value(sample_run, rng):
    run = interview(sample_run, 3)
    logger = replace(run.agent, policy=Restless(run.agent.policy))
    game = FacetGame(sample_run, logger.tracker, RULES, Split.TEST, 0)
    truth = simulate(run.agent, game, Split.TEST, 20_000, seed=1)
    logs, logged = log_of(logger, game, 1000, rng)
    weights = Weights.of([replay(run, run, log, rng).weight for log in logs])
    assert weights.effective_size > 150

    def allows(found, figure):  # within 3.3 standard errors
        return abs(figure - found.mean) < 0.85 * (found.high - found.low)

    for name, outcomes in logged.items():
        estimates = weights.estimates(outcomes)
        assert all(allows(each, truth[name].mean()) for each in estimates.values()), name
    turns = logged["turns"]
    assert not allows(weights.estimates(turns)["self_normalized"], turns.mean())  # weights matter


def test_the_estimators_by_hand():
    weights = Weights.of([0, 1, 2, 9], clip=3)
    found = {name: each.mean for name, each in weights.estimates([np.nan, 1, 0, 1]).items()}
    assert found == pytest.approx(
        {"importance_sampling": 10 / 4, "clipped": 4 / 4, "self_normalized": 10 / 12}
    )
    assert weights.effective_size == pytest.approx(144 / 86)


@pytest.mark.parametrize("unseen_outcome", [0, 1])
def test_intervals_hold_the_truth_whatever_the_unsupported_dialogues_bring(rng, unseen_outcome):
    truth, covered = 0.95 * 0.6 + 0.05 * unseen_outcome, []
    for _ in range(100):
        supported, matches = rng.random(20_000) < 0.95, rng.random(20_000) < 0.5
        weights = Weights.of(2.0 * supported * matches, unsupported=1 - supported.mean())
        found = weights.estimates(rng.random(20_000) < 0.6, limits=(0, 1))
        covered.append([each.low <= truth <= each.high for each in found.values()])
    assert np.mean(covered, axis=0).min() > 0.9


@pytest.mark.parametrize("ratios", [[0, 0], [1, np.inf], [1, np.nan], []])
def test_weights_without_support_are_refused(ratios):
    with pytest.raises(NoSupport):
        Weights.of(ratios)


def test_a_replay_tells_other_actions_from_impossible_ones_and_other_lists(sample_run, rng):
    hasty, asking = interview(sample_run, 1), interview(sample_run, 3)
    user, said = sample_run.data.dataset.user_ids[0], Utterance("Thai food, please")
    opening = Dialogue(turns=[Message(speaker="user", text=said.text)], user=user)
    items = [hasty.data.catalog.item_index[item] for item in hasty.reply(opening).items]
    question = asking.reply(opening).asks
    log = LoggedDialogue(
        user, items[1], [LoggedTurn(said, None, {None: 0.25, question: 0.75})], items
    )
    assert replay(copy(hasty), hasty, log, rng) == Replay(weight=4, rank=2)
    assert replay(asking, hasty, log, rng) == Replay(weight=0)
    certain = replace(log, turns=[LoggedTurn(said, None, {None: 1, question: 0})])
    assert replay(asking, hasty, certain, rng) == Replay(unsupported=1)
    reordered = replace(log, items=items[::-1])
    assert replay(hasty, asking, reordered, rng) == Replay(weight=4, rank=2, same_list=False)


@pytest.mark.parametrize(
    ("scores", "chance"),
    [([3, 2, 1, 1], 1), ([2, 2, 2, 0], 1 / 6), ([3, 1, 1, 0], 1 / 2), ([2, 3, 0, 0], 0)],
)
def test_a_list_that_ties_make_less_likely_is_not_the_same_list(scores, chance):
    assert chance_of_list([0, 1], torch.tensor(scores).float(), length=2) == pytest.approx(chance)
