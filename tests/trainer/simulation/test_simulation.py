import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from trainer.agents.facets.base import FacetAgent, FacetConfig
from trainer.agents.facets.maxent import MaxEntropy
from trainer.core.agent import Decision
from trainer.core.loop import simulate
from trainer.core.parts import Inputs
from trainer.core.rewards import examine_list
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Split
from trainer.evaluation.dialogues import summarize
from trainer.evaluation.statistics import estimate, paired_difference
from trainer.language.templates import read_templates
from trainer.policies.base import Situation
from trainer.policies.gradient import ENTROPY_BONUS, Move, policy_loss
from trainer.policies.network import ranking_state
from trainer.recommenders.fm import FactorizationMachine
from trainer.settings import IMPATIENT, USERS
from trainer.simulation.game import FacetGame
from trainer.trackers.lstm import LstmTracker

RANKS = torch.tensor([1, 7, 30, 31, torch.inf])


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("linear", [40, 32, 40 / 30]),
        ("ndcg", [40, 40 / 3, 40 / math.log2(31)]),
        ("cascade", [40, 38, 40 * 0.95**5]),
    ],
)
def test_rewards_by_hand(reward, expected):
    found, paid = examine_list(RANKS, torch.zeros(5), USERS["patient"].but(reward=reward))
    assert found.tolist() == [True, True, True, False, False]
    assert paid.tolist() == pytest.approx([*expected, -10, -10])


def test_a_cascade_user_may_stop_turning_pages():
    found, _ = examine_list(RANKS[:3], torch.full([3], 0.9), IMPATIENT.but(reward="cascade"))
    assert found.tolist() == [True, True, False]


@pytest.fixture(scope="module")
def deaf(sample_dataset):
    """A game, and an agent that never learns anything and so asks for as long as it may."""
    data = DatasetTensors(sample_dataset, torch.device("cpu"))
    tracker = LstmTracker(data.ontology, ["word"]).eval()
    for head in tracker.heads:
        head.bias.data[0] = 50
    game = FacetGame(Inputs(data, read_templates(None)), tracker, IMPATIENT, Split.TEST, 0)
    return game, FacetAgent(
        FacetConfig(), FactorizationMachine(data), MaxEntropy(data, -1.0), tracker
    )


def test_the_impatient_user_answers_question_t_with_chance_08_to_the_t(deaf):
    game, agent = deaf
    outcomes = simulate(agent, game, Split.TEST, 10_000, seed=0)
    lasted = [(outcomes["turns"] > questions).mean() for questions in range(1, 5)]
    assert lasted == pytest.approx([1, 0.8, 0.8**3, 0.8**6], abs=0.015)
    left = outcomes[outcomes["rank"].isna()]
    assert (left["return"] == -(left["turns"] - 1) - 10).all() and not left["success"].any()
    assert (game.targets(Split.TEST).ratings >= 4).all()


def test_the_patient_user_stays_for_seven_turns_and_gets_a_list(deaf):
    game, agent = deaf
    outcomes = simulate(agent, game.with_user(USERS["patient"]), Split.TEST, 500, seed=0)
    assert set(outcomes["turns"]) == {7} and outcomes["rank"].notna().all()
    found = outcomes[outcomes["success"]]
    assert found["return"].tolist() == pytest.approx(
        (40 * (31 - found["rank"]) / 30 - 6).tolist(), abs=1e-4
    )


def test_a_forgetful_user_forgets_and_confuses_only_after_the_opening(deaf, rng):
    game, _ = deaf
    catalog = game.data.catalog
    pairs = game.targets(Split.TEST)[np.zeros(4000, int)]
    (city,) = catalog.values_of(pairs.items[0])["city"]
    users = game.with_user(USERS["forgetful"]).users(pairs, rng)
    asked = torch.full([len(pairs)], catalog.ontology.facet_index["city"])
    rows = users.react(torch.arange(len(pairs)), 0, asked, None).said
    texts = pd.Series([game.repertoire.utterances[row].text for row in rows])
    cities = catalog.ontology.facet("city")
    names_any = texts.str.contains("|".join([*cities.values, *sum(cities.aliases.values(), ())]))
    names_own = texts.str.contains("|".join([city, *cities.aliases.get(city, ())]))
    assert names_any.mean() == pytest.approx(0.6, abs=0.03)
    assert (names_any & ~names_own).mean() == pytest.approx(0.055, abs=0.02)


def test_agents_meet_the_same_users_for_the_same_seed(deaf):
    game, agent = deaf
    hasty = replace(agent, policy=MaxEntropy(game.data, threshold=9))
    first, again, other = (simulate(a, game, Split.TEST, 300, 1) for a in (agent, agent, hasty))
    pd.testing.assert_frame_equal(first, again)
    assert first["user"].equals(other["user"]) and set(other["turns"]) == {1}


def situation(belief, scores, askable=(True, True)):
    return Situation(belief, torch.tensor([scores]).__getitem__, torch.tensor([askable]), turn=2)


@pytest.mark.parametrize(
    ("scores", "askable", "threshold", "action"),
    [
        # Over all four items, colour answers are 3/8, 1/4, 3/8 (1.56 bits); size has 1.5 bits.
        ([0.0] * 4, (True, True), 1.55, 0),
        ([0.0] * 4, (True, True), 1.57, 2),
        ([0.0] * 4, (False, True), 1.49, 1),
        ([0.0, 0.0, -math.inf, -math.inf], (True, True), 0.0001, 1),  # 0.81 bits against 1
        ([-math.inf, 0.0, 0.0, -math.inf], (False, True), 0.0001, 2),  # both are large
        ([-math.inf, 0.0, -math.inf, -math.inf], (True, True), 0.0001, 2),  # one item, two colours
        ([-math.inf] * 4, (True, True), 0.0001, 2),
    ],
)
def test_maxent_by_hand(toys, believe, scores, askable, threshold, action):
    chosen = MaxEntropy(toys, threshold)(situation(believe([0] * 5), scores, askable))
    assert chosen.logits.argmax().item() == action


def test_maxent_at_k_stops_once_k_facets_are_known(toys, believe):
    now = situation(believe([0, 0, 1, 0, 0]), [0.0] * 4, (False, True))
    actions = [MaxEntropy(toys, -1.0, k)(now).logits.argmax().item() for k in (1, 2)]
    assert actions == [2, 1]


def test_the_state_is_equation_5_7(toys, believe):
    state = ranking_state(
        toys, situation(believe([0, 0, 1, 0, 0]), [math.log(n) for n in (4, 3, 2, 1)])
    )
    belief, chances, statistics = (
        [0, 0, 1, 0, 0, 0, 0, 0, 1],
        [0.4, 0.3, 0.2, 0.1],
        [2, math.log(3) - 3],
    )
    assert state[0].tolist() == pytest.approx([*belief, *chances, *statistics])


@pytest.mark.parametrize("critic", [False, True])
def test_the_policy_loss_by_hand(critic):
    """Dialogue 0 ends at once with 1; dialogue 1 gets -1 and then 4."""
    logits = torch.zeros(3, 2, requires_grad=True)
    values = torch.tensor([0.5, 2.0, 1.0], requires_grad=True)
    log_chances = logits.log_softmax(1)

    def decided(actions, rows):
        chosen = torch.tensor(actions)
        return Decision(chosen, chosen, log_chances[rows], values[rows])

    moves = [
        Move(
            torch.tensor([0, 1]),
            decided([1, 0], slice(2)),
            torch.tensor([1.0, -1]),
        ),
        Move(
            torch.tensor([1]),
            decided([1], slice(2, 3)),
            torch.tensor([4.0]),
        ),
    ]
    loss = policy_loss(moves, discount=0.5, critic=critic)
    loss.backward()
    advantages = np.array([1, -1 + 0.5 * 4, 4]) - critic * np.array([0.5, 2, 1])
    total = (advantages - ENTROPY_BONUS).sum() * math.log(2) + critic * (advantages**2).sum() / 2
    assert loss.item() == pytest.approx(total / 2)
    assert logits.grad[[0, 1, 2], [1, 0, 1]].tolist() == pytest.approx(-advantages / 4)
    if critic:
        assert values.grad.tolist() == pytest.approx(-advantages / 2)


def test_intervals_and_tests_agree_with_scipy_and_respect_clusters(rng):
    ours, theirs = rng.normal(size=(2, 40))
    found, expected = paired_difference(ours, theirs, np.arange(40)), stats.ttest_rel(ours, theirs)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval())
    repeated = estimate((ours - theirs).repeat(9), np.arange(40).repeat(9))
    assert (repeated.low, repeated.p_value) == pytest.approx((found.low, found.p_value))


def test_each_failure_has_one_cause():
    outcomes = pd.DataFrame(
        {"user": [0, 1, 2, 3], "return": [29, -11, -11, -12], "turns": [2, 2, 2, 3],
         "success": [True, False, False, False], "rank": [1, np.inf, 31, np.nan]}
    )  # fmt: skip
    figures = summarize(outcomes)
    rates = [figures[f"{name}_rate"] for name in ("success", "wrong_quit", "low_rank", "left")]
    assert rates == [0.25] * 4
    assert (figures["average_turns"], figures["average_return"]) == (2.25, -1.25)
