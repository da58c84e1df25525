import numpy as np
import pytest
import torch
from scipy import sparse

from trainer.bandits import conucb, worlds
from trainer.bandits.arms import Arms, Offer
from trainer.bandits.cold_start import cold_start
from trainer.bandits.conucb import ConUCB
from trainer.bandits.linucb import ArmCon, LinUCB
from trainer.bandits.regret import World, cumulative_regret
from trainer.bandits.schedules import Logarithmic, Periodic
from trainer.data.dataset import Split
from trainer.errors import InputError

USERS, WIDTH = 12, 6


@pytest.fixture
def arms(rng):
    has_term = sparse.csr_array(rng.random((40, 15)) < 0.2, dtype=float)
    return Arms(torch.tensor(rng.normal(size=(40, WIDTH))), has_term)


@pytest.fixture
def offer(arms, rng):
    chosen = torch.tensor(np.array([rng.permutation(40)[:10] for _ in range(USERS)]))
    return Offer(1, chosen, arms.vectors[chosen])


def teach(learn, rng, count=4):
    """Returns each user's Σ x xᵀ and Σ r x."""
    vectors, rewards = rng.normal(size=(USERS, count, WIDTH)), rng.normal(size=(USERS, count))
    for step in range(count):
        learn(torch.tensor(vectors[:, step]), torch.tensor(rewards[:, step]))
    return vectors.mT @ vectors, (vectors * rewards[..., None]).sum(1)


def squared_norms(vectors, matrix):
    return np.diag(vectors @ matrix @ vectors.T)


def test_a_term_is_the_mean_of_arms_that_each_share_out_one_weight():
    has_term = sparse.csr_array([[1.0, 1, 0], [1, 0, 0], [0, 0, 0]])
    arms = Arms(torch.tensor([[3.0], [6], [9]]), has_term)
    assert arms.terms[:, 0].tolist() == pytest.approx([(1.5 + 6) / 1.5, 3])


def test_linucb_follows_its_formula(arms, offer, rng):
    bandit, expected = LinUCB(arms, USERS, alpha=2), []
    for gram, totals, x in zip(*teach(bandit.learn, rng), offer.vectors.numpy(), strict=True):
        inverse = np.linalg.inv(np.eye(WIDTH) + gram)
        expected.append(np.argmax(x @ inverse @ totals + 2 * squared_norms(x, inverse) ** 0.5))
    assert bandit.choose(offer).tolist() == expected


def test_conucb_and_its_term_choices_follow_their_formulas(arms, offer, rng):
    bandit = ConUCB(arms, USERS, alpha=2, term_alpha=3, balance=0.3)
    played, asked = teach(bandit.learn, rng), teach(bandit.asked.add, rng)
    uncertainty = conucb.Uncertainty(
        arms, offer, offer.vectors @ bandit.played.inverse, bandit.asked, None
    )
    for user, x in enumerate(offer.vectors.numpy()):
        m = np.linalg.inv(0.7 * np.eye(WIDTH) + 0.3 * played[0][user])
        gram = np.eye(WIDTH) + asked[0][user]
        taste = m @ (0.3 * played[1][user] + 0.7 * np.linalg.solve(gram, asked[1][user]))
        before = squared_norms(x @ m, np.linalg.inv(gram))
        bounds = x @ taste + 0.3 * 2 * squared_norms(x, m) ** 0.5 + 0.7 * 3 * before**0.5
        assert bandit.choose(offer)[user] == bounds.argmax()

        after = np.array(
            [squared_norms(x @ m, np.linalg.inv(gram + np.outer(z, z))) for z in arms.terms.numpy()]
        )
        weights = arms.weights.toarray()[offer.arms[user].numpy()].T
        shares = weights / weights.sum(1, keepdims=True).clip(min=1e-9)
        for choice, expected in {
            conucb.least_error: (before - after).sum(1),
            conucb.most_uncertain: shares @ before,
            conucb.most_narrowing: (shares * (before**0.5 - after**0.5)).sum(1),
        }.items():
            assert choice(uncertainty)[user].numpy() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("kind", [ArmCon, ConUCB])
@pytest.mark.parametrize(
    ("schedule", "rounds"),
    [(Logarithmic(2), [3, 3, 8, 8, 21, 21]), (Periodic(1, 10), [10, 20]), (Logarithmic(0), [])],
)
def test_questions_come_as_scheduled(kind, schedule, rounds, arms, offer):
    bandit, asked = kind(arms, USERS, schedule=schedule), []
    for number in range(1, 26):
        now = Offer(number, offer.arms, offer.vectors)
        bandit.converse(now, lambda about, now=now: asked.append(now.round) or about[:, 0])
    assert asked == rounds


def test_regret_is_the_gap_to_the_best_offered_arm():
    class Worst(LinUCB):
        def choose(self, offer):
            return offer.vectors[..., 0].argmin(1)

    arms = Arms(torch.tensor([[1.0], [2], [4]]), sparse.csr_array(np.ones((3, 1))))
    world = World(arms, tastes=torch.tensor([[2.0], [-1]]))
    assert cumulative_regret(Worst(arms, 2), world, 3).tolist() == [[6, 12, 18], [0, 0, 0]]


def test_conversing_cuts_regret():
    world = worlds.synthetic_world(users=40)
    bandits = [kind(world.arms, 40) for kind in (LinUCB, ArmCon, ConUCB)]
    alone, with_arms, with_terms = (cumulative_regret(b, world, 150)[:, -1].mean() for b in bandits)
    assert 0.9 * alone > max(with_arms, with_terms)


def test_cold_users_are_apart_from_offline_users_and_each_other(sample_dataset, toys):
    dev, test = (cold_start(sample_dataset, split, 10**6) for split in (Split.DEV, Split.TEST))
    assert not set(dev.users) & set(test.users)
    assert dev.known.shape[0] + len(dev.users) + len(test.users) <= sample_dataset.n_users
    assert set(cold_start(sample_dataset, Split.TEST, 5, seed=3).users) < set(test.users)
    own = [
        pairs.rated_at_least(4)[pairs.rated_at_least(4).users == test.users[0]].items
        for pairs in sample_dataset.pairs.values()
    ]
    assert set(test.likes[[0]].indices) == set(np.concatenate(own))
    with pytest.raises(InputError, match="takes 20 users"):
        cold_start(toys.dataset, Split.TEST, 10)
