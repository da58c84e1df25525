"""Each model against its equation, worked by hand or written out the long way."""

import itertools
import math

import numpy as np
import pytest
import torch

from trainer.core.game import Audience
from trainer.core.tensors import ANONYMOUS
from trainer.data.dataset import Split
from trainer.evaluation.ranking import reciprocal_ranks, target_ranks
from trainer.recommenders.beliefs import RecommenderData, SparseBeliefs
from trainer.recommenders.candidates import candidates, likeliest_combinations
from trainer.recommenders.factorization import Bpr, bpr_loss, top_one_cross_entropy
from trainer.recommenders.fm import FactorizationMachine
from trainer.recommenders.likelihood import AnswerLikelihood
from trainer.recommenders.probabilistic import PersonalizedRecommender, negative_sampling_loss
from trainer.reproduce.dissertation import RECOMMENDERS
from trainer.settings import IMPATIENT
from trainer.simulation.game import FacetGame
from trainer.trackers.base import Belief

SAID = [0.1, 0, 0.7, 0.2, 0]
SPARSE = SparseBeliefs(torch.tensor([[2, 3, 0]]), torch.tensor([[0.7, 0.2, 0.1]]))
ALL_ITEMS = torch.arange(4)[None]


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def randomized(model):
    for weights in model.parameters():
        weights.data = torch.randn(
            weights.shape, generator=torch.Generator().manual_seed(weights.numel())
        )
    return model.requires_grad_(False)


def test_the_fm_is_equation_4_7(toys, believe):
    fm = randomized(FactorizationMachine(toys))
    table = torch.cat([fm.users, fm.items, fm.values])
    expected = []
    for item in range(4):
        x = torch.cat([torch.eye(3)[1], torch.eye(4)[item], torch.tensor(SAID)])
        pairs = itertools.combinations(range(len(x)), 2)
        products = sum(table[a, 1:] @ table[b, 1:] * x[a] * x[b] for a, b in pairs)
        expected.append(fm.offset + table[:, 0] @ x + products)
    expected = torch.stack(expected)
    assert torch.allclose(fm.predict(torch.tensor([1]), ALL_ITEMS, SPARSE)[0], expected, atol=1e-3)
    ranked = fm.scores(fm.profile(Audience(np.array([1]))), believe(SAID))[0]
    assert torch.allclose(ranked - ranked[0], expected - expected[0], atol=1e-3)


@pytest.mark.parametrize(
    ("values", "found"),
    [
        ([0, 0, 1, 0, 0], "ab"),
        ([0, 0, 1, 1, 0], "b"),
        ([0, 1, 0, 0, 1], ""),
        ([0, 0.4, 0.6, 1, 0], "bc"),  # a close second reading retrieves too
        ([0, 0.01, 0.99, 1, 0], "b"),
        ([0, 0, 0, 0, 0], "abcd"),
    ],
)
def test_candidates_match_a_likely_combination(toys, believe, values, found):
    assert "".join(itertools.compress("abcd", candidates(toys, believe(values))[0])) == found


def test_the_likeliest_combinations_are_those_of_a_full_listing(toys, rng):
    colour, size = (torch.tensor(rng.dirichlet(np.ones(n), 50)).float() for n in (4, 3))
    values = torch.cat([colour[:, :3], size[:, :2]], dim=1)
    belief = Belief(values, toys.sum_by_facet(values), torch.zeros(50, 2), 0 * values)
    choices, odds = likeliest_combinations(toys, belief, 4)
    joint, places = (colour[:, :, None] * size[:, None, :]).flatten(1).topk(4)
    assert torch.allclose(odds, joint / joint[:, :1], atol=1e-4)
    assert torch.equal(choices[..., 0], torch.tensor([0, 1, 2, 5])[places // 3])
    assert torch.equal(choices[..., 1], torch.tensor([3, 4, 6])[places % 3])


def test_pr_is_equation_5_5(toys, believe):
    pr = randomized(PersonalizedRecommender(toys))
    matching = torch.tensor(SAID) @ pr.matching @ torch.tensor(toys.catalog.has.toarray()).T
    expected = pr.blend[0] * pr.items @ pr.users[2] + pr.blend[1] * matching
    scores = pr.scores(pr.profile(Audience(np.array([2]))), believe(SAID))
    assert torch.allclose(scores[0], expected, atol=1e-4)
    assert torch.allclose(
        pr.list_scores(torch.tensor([2]), ALL_ITEMS, SPARSE)[0], expected, atol=1e-4
    )


def test_the_losses_by_hand():
    scores = torch.tensor([[2.0, 1.0, -1.0]])
    assert negative_sampling_loss(scores) == pytest.approx(
        -math.log(sigmoid(2) * sigmoid(-1) * sigmoid(1))
    )
    assert bpr_loss(scores) == pytest.approx(-math.log(sigmoid(1) * sigmoid(3)) / 2)
    # With two items, a top-one probability is the sigmoid of a difference.
    wanted, given = sigmoid(5 - 3), sigmoid(5 * sigmoid(2) - 5 * sigmoid(1))
    entropy = -wanted * math.log(given) - (1 - wanted) * math.log(1 - given)
    assert top_one_cross_entropy(scores[:, :2], torch.tensor([[5.0, 3.0]])) == pytest.approx(
        entropy
    )


def test_an_unknown_user_gets_the_mean_taste(toys):
    model = randomized(Bpr(toys))
    profile = model.profile(Audience(np.array([ANONYMOUS, 2])))
    assert torch.allclose(profile, torch.stack([model.users.mean(0), model.users[2]]))


def test_the_likelihood_is_bayes_rule_with_mistakes(toys, believe):
    likelihood, slip = AnswerLikelihood(toys).requires_grad_(False), sigmoid(-3)
    usual = np.array([3, 2, 2, 1]) / 8  # train ratings of each item, plus one

    def chances(answer_given_item):
        explained = (1 - slip) * np.array(answer_given_item) + slip * usual @ answer_given_item
        return explained / explained.sum()

    def posterior(belief):
        return likelihood(belief).softmax(1)[0].numpy()

    assert posterior(believe([0, 0, 1, 0, 0])) == pytest.approx(chances([1, 0.5, 0, 0]), abs=1e-5)
    no_size = believe([0] * 5, dontknow=[0, 1])
    assert posterior(no_size) == pytest.approx(chances([0, 0, 0, 1]), abs=1e-5)
    assert posterior(believe([0, 1, 0, 0, 1])).min() > 0  # nothing is green and small
    assert posterior(believe([0] * 5, excluded=[0, 0, 1, 0, 0]))[:2].sum() < 0.002
    likelihood.speaks_to_people = True
    assert posterior(no_size) == pytest.approx([0.25] * 4)


def test_ranks_break_ties_by_the_draw():
    scores = torch.tensor([[5.0, 1, 1, 1, -torch.inf]]).expand(4, -1)
    ranks = target_ranks(scores, torch.tensor([0, 2, 2, 4]), torch.tensor([0.9, 0.0, 0.99, 0.5]))
    assert ranks.tolist() == [1, 2, 4, math.inf]
    assert reciprocal_ranks(ranks, cutoff=3).tolist() == [1, 0.5, 0, 0]


@pytest.fixture(scope="module")
def game(sample_run):
    tracker = sample_run.agent.tracker
    return FacetGame(sample_run, tracker, IMPATIENT, Split.DEV, 0)


def test_negatives_follow_frequency_to_the_three_quarters(game):
    training = RecommenderData(game, 0, True, print)
    drawn = training.with_negatives(np.zeros(100_000, int), by_frequency=True)[:, 1:].flatten()
    weights = np.bincount(training.liked.items, minlength=300).clip(1) ** 0.75
    shares = np.bincount(drawn, minlength=300) / len(drawn)
    assert shares == pytest.approx(weights / weights.sum(), abs=0.001)


@pytest.mark.parametrize("kind", [*RECOMMENDERS.values(), FactorizationMachine])
def test_training_improves_on_the_first_weights(game, kind):
    curve = []
    training = RecommenderData(game, 0, True, lambda *now: curve.append(now[2]))
    torch.manual_seed(0)
    kind(game.data).fit(training)
    assert max(curve) > curve[0]


def test_the_prior_is_personal_for_known_users_and_for_those_who_name_items(sample_run):
    recommender, catalog = sample_run.agent.recommender, sample_run.data.catalog
    test = sample_run.data.dataset.pairs[Split.TEST].rated_at_least(4)
    strangers = np.full(len(test), ANONYMOUS)
    named = [sample_run.data.history[[user]].indices[:3].tolist() for user in test.users]

    def surprise(audience):
        return torch.nn.functional.cross_entropy(
            recommender.profile(audience), torch.tensor(test.items)
        )

    known, new, anonymous = map(
        surprise, [Audience(test.users), Audience(strangers, named), Audience(strangers)]
    )
    assert known < new < anonymous < math.log(catalog.n_items)


def test_a_sparse_map_has_the_dense_products_gradient(toys):
    rows, weights = torch.rand(3, 5, requires_grad=True), torch.rand(3, 4)
    (toys.sum_over_own_values(rows) * weights).sum().backward()
    assert torch.allclose(rows.grad, weights @ torch.tensor(toys.catalog.has.toarray()))
