import math

import numpy as np
import pandas as pd
import pytest
import torch

from trainer.core.loop import converse, outcomes, simulate
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Pairs, Split
from trainer.evaluation.dialogues import summarize_rounds
from trainer.policies.base import Policy
from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.cold_start import with_new_users
from trainer.rounds.game import RoundsGame, fold_of
from trainer.rounds.policies.rules import AlwaysList, MaxEntropy, ask_or_list, even_splits
from trainer.rounds.rankers.base import Popularity, Ranker
from trainer.rounds.state import NO, NONE, REJECTED, YES
from trainer.rounds.users import YesNoUsers
from trainer.settings import USERS

USER = USERS["yes-no"]
BLUE, GREEN, RED, LARGE, SMALL, LIST = range(6)
A, B, C, D = range(4)


class Script(Policy):
    """Takes the given actions in turn, and then lists."""

    def __init__(self, data, *actions):
        super().__init__(data)
        self.actions = actions

    def forward(self, situation):
        action = (*self.actions, *[LIST] * 20)[situation.turn]
        rows = len(situation.askable)
        return ask_or_list(
            torch.full((rows, 1), action % LIST), torch.full((rows,), action == LIST)
        )


class InOrder(Ranker):
    def scores(self, rounds):
        return -torch.arange(self.data.n_items).float().expand(len(rounds.users), -1)


def users_after(data, targets, **changes):
    items = np.array(targets)
    pairs = Pairs(np.zeros_like(items), items, np.ones(len(items), np.float32))
    return YesNoUsers(pairs, data, USER.but(**changes), np.random.default_rng(0))


def play(data, target, *actions, drop_refused=False, **changes):
    users = users_after(data, [target], opens=False, **changes)
    agent = RoundsAgent(
        RoundsConfig(drop_refused=drop_refused), InOrder(data), Script(data, *actions)
    )
    steps = list(converse(agent, users, None))
    left = [step.situation.belief.candidates[0].nonzero()[:, 0].tolist() for step in steps]
    return steps, left, outcomes(users, steps).iloc[0]


def test_the_opening_is_an_even_draw_from_the_targets_values(toys):
    users = users_after(toys, [B] * 3000)
    assert (users.opening[:, 0] == YES).all()
    shares = np.bincount(users.opening[:, 1], minlength=5) / 3000
    assert shares == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3, 0], abs=0.03)


def test_the_opening_keeps_the_users_own_train_items(toys):
    users = users_after(toys, [A] * 20)
    first = next(
        converse(RoundsAgent(RoundsConfig(), InOrder(toys), Script(toys)), users, None)
    ).situation
    red = users.opening[:, 1] == RED
    assert first.belief.candidates[red][0].tolist() == [True, True, False, False]
    assert not first.askable[red, RED].any() and first.askable[red, SMALL].all()


@pytest.mark.parametrize(("drops", "after_no"), [(False, [A, B, C, D]), (True, [B, C, D])])
def test_a_yes_narrows_a_list_removes_and_a_no_depends_on_the_setting(toys, drops, after_no):
    steps, left, end = play(toys, C, SMALL, LARGE, drop_refused=drops, list_length=1)
    assert left == [[A, B, C, D], after_no, [B, C], [C]]
    assert steps[-1].situation.belief.outcomes[0, 1:].tolist() == [NO, YES, REJECTED]
    assert steps[-1].situation.belief.items[0, :, 0].tolist() == [NONE, NONE, NONE, B]
    assert steps[-1].situation.askable[0].tolist() == [True, True, True, False, False]
    assert (end["turns"], end["success"], end["rank"]) == (4, True, 1)
    assert end["return"] == pytest.approx(-0.1 + 0.01 - 0.1 + 1)


@pytest.mark.parametrize(("target", "success", "turns"), [(139, True, 14), (140, False, 15)])
def test_fourteen_actions_can_succeed_and_a_failure_counts_fifteen(
    sample_dataset, target, success, turns
):
    data = DatasetTensors(sample_dataset, torch.device("cpu"))
    users = users_after(data, [target], opens=False)
    end = outcomes(
        users, converse(RoundsAgent(RoundsConfig(), InOrder(data), AlwaysList(data)), users, None)
    )
    assert (end["success"][0], end["turns"][0]) == (success, turns)
    assert end["return"][0] == pytest.approx(-0.1 * (turns - 1) + (1 if success else -0.3))


def test_measures_follow_their_formulas():
    table = pd.DataFrame(
        {"user": [0, 1, 2], "turns": [1, 3, 15], "rank": [1, 4, 11], "success": [True, True, False]}
    )
    found = summarize_rounds(table.assign(**{"return": 0}), 15)
    third = 1 / math.log2(5) + (1 / math.log2(4) - 1 / math.log2(5)) / math.log2(5)
    assert found["hdcg"] == pytest.approx((1 + third) / 3)
    assert (found["success_rate"], found["average_turns"]) == pytest.approx((2 / 3, 19 / 3))
    curve = list(found["success_by_turn"].values())
    assert curve == pytest.approx([1 / 3, 1 / 3, *[2 / 3] * 13])
    assert found["intervals"].keys() >= {"SR@1", "SR@15", "hdcg", "average_turns"}


def test_ties_in_a_list_favour_no_item(sample_dataset):
    class Indifferent(Ranker):
        def scores(self, rounds):
            return torch.zeros(rounds.candidates.shape)

    data = DatasetTensors(sample_dataset, torch.device("cpu"))
    agent = RoundsAgent(RoundsConfig(), Indifferent(data), AlwaysList(data))
    users = users_after(data, range(300), opens=False)
    found = outcomes(users, converse(agent, users, None))["success"]
    assert [found[:150].mean(), found[150:].mean()] == pytest.approx([140 / 300] * 2, abs=0.2)


def test_the_most_even_split_is_asked_and_a_known_answer_is_useless(toys):
    weights = torch.tensor([[0.5, 0.2, 0.2, 0.1], [0, 1, 0, 0]])
    askable = torch.tensor([[True, True, True, True, False]] * 2)
    values, shares = even_splits(toys, weights, askable)
    assert values[0].item() == LARGE
    assert shares[:, 0].tolist() == pytest.approx([0.4, 0])


def test_max_entropy_lists_with_the_published_chance(sample_dataset):
    data = DatasetTensors(sample_dataset, torch.device("cpu"))
    users = users_after(data, [0] * 4000, opens=False, list_length=60)
    first = next(
        converse(RoundsAgent(RoundsConfig(), Popularity(data), MaxEntropy(data)), users, None)
    )
    assert (first.decision.action == data.n_values).float().mean() == pytest.approx(0.2, abs=0.03)


def test_every_pair_is_met_once_and_a_dev_batch_names_its_fold(sample_dataset):
    data = DatasetTensors(sample_dataset, torch.device("cpu"))
    population, dev = RoundsGame(data, USER), sample_dataset.pairs[Split.DEV]
    rows = population.target_rows(Split.DEV)
    for users in population.meet(Split.DEV, len(rows), 0):
        own = dev[rows[fold_of(rows) == users.audience.fold]]
        assert sorted(own.users) == users.audience.users.tolist()
    agent = RoundsAgent(RoundsConfig(), Popularity(data), MaxEntropy(data))
    first, second = (simulate(agent, population, Split.TEST, 200, 3) for _ in range(2))
    assert len(first) == 200 and first.equals(second)


def test_new_users_have_only_test_pairs(sample_dataset):
    pairs = with_new_users(sample_dataset, 0).pairs
    known, new = {*pairs[Split.TRAIN].users, *pairs[Split.DEV].users}, set(pairs[Split.TEST].users)
    assert known.isdisjoint(new)
    assert len(known) == pytest.approx(0.7 * sample_dataset.n_users, abs=2)
