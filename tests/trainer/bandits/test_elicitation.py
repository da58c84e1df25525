import copy

import pytest
import torch

from trainer.bandits.absolute import AbsoluteModel, Gaussians
from trainer.bandits.bayesian import item_query, pair_query, value_after
from trainer.bandits.elicitation import Strangers, average_precisions
from trainer.bandits.populations import synthetic_population
from trainer.bandits.strategies import STRATEGIES
from trainer.bandits.tastes import Tastes

ALL = STRATEGIES | {"items": item_query, "pairs": pair_query}


@pytest.fixture(scope="module")
def diners():
    population = synthetic_population()
    few = Strangers(population.strangers.likes[::6], population.strangers.ratings[::6])
    return AbsoluteModel.fit(population.offline), few


def with_certain_items(traits, biases):
    """One trait, and a newcomer for whom it is N(1, 1) and whose bias is N(0, 1)."""
    items = torch.tensor([traits, [1.0] * len(traits), biases]).T
    newcomer = Gaussians(torch.tensor([[1.0, 0, 1]]), torch.tensor([1.0, 1, 0]).diag()[None])
    return AbsoluteModel(newcomer, Gaussians(items, torch.zeros(len(traits), 3, 3)))


@pytest.mark.parametrize("question", [[0], [1, 0]])
@pytest.mark.parametrize("yes", [True, False])
def test_an_answer_gives_the_moments_of_the_exact_posterior(question, yes):
    model, rng = with_certain_items([2.0, -0.5], [-1.0, 0.3]), torch.Generator().manual_seed(0)
    users = model.newcomer.mean + torch.randn(200_000, 3, generator=rng) * torch.tensor([1, 1, 0])
    noisy = users @ model.items.mean.T + torch.randn(len(users), 2, generator=rng)
    answers = noisy[:, 0] > 0 if question == [0] else noisy[:, 1] > noisy[:, 0]
    tastes, kept = Tastes(model, 1), users[answers == yes]
    tastes.hear(torch.tensor([question]), torch.tensor([yes]))
    assert torch.allclose(tastes.users.mean[0], kept.mean(0), atol=0.02)
    assert torch.allclose(tastes.users.covariance[0], kept.T.cov(), atol=0.02)


@pytest.mark.parametrize(
    ("name", "item"), [("Greedy", 0), ("MaxV", 1), ("MaxT", 1), ("MinT", 2), ("UCB", 3)]
)
def test_each_strategy_picks_its_own_item(name, item):
    tastes = Tastes(with_certain_items([0.5, -4, 0.1, 3], [3.0, 0, 0, -1]), 1)
    assert STRATEGIES[name](tastes, None).item() == item


@pytest.mark.parametrize("question", [[3], [3, 50]])
def test_a_questions_value_is_that_of_the_lists_after_its_answers(diners, question, monkeypatch):
    monkeypatch.setattr("trainer.bandits.bayesian.LISTABLE", 200)
    tastes, asked, expected = Tastes(diners[0], 1), torch.tensor([question]), 0
    mean, variance, _ = tastes.answer_moments(asked[:, None])
    chance = torch.special.ndtr(mean / variance.sqrt()).item()
    for yes, share in (True, chance), (False, 1 - chance):
        after = copy.deepcopy(tastes)
        after.hear(asked, torch.tensor([yes]))
        expected += share * after.means.topk(10).values.mean().item()
    assert value_after(tastes, asked[:, None]).item() == pytest.approx(expected, abs=1e-4)
    assert expected > tastes.means.topk(10).values.mean()


@pytest.mark.parametrize("name", ALL)
def test_no_item_is_asked_about_twice(name):
    tastes = Tastes(with_certain_items([1.0, 2, 3, 4, 5, 6], [0.0] * 6), 3)
    rng, asked = torch.Generator().manual_seed(0), []
    while not tastes.asked.all():
        asked.append(ALL[name](tastes, rng))
        tastes.hear(asked[-1], torch.tensor([True, False, True]))
    assert torch.cat(asked, dim=1).sort().values.tolist() == [[*range(6)]] * 3


def test_questions_and_offline_data_both_help(diners):
    model, new = diners
    curves = {name: average_precisions(model, ALL[name], new, 8).mean(0) for name in ALL}
    assert all(
        curves[name][0] < 0.4 < 0.75 < curves[name][-1] for name in ("UCB", "items", "pairs")
    )
    assert curves["MinT"][-1] < curves["Thompson"][-1] - 0.2
    untrained = average_precisions(AbsoluteModel.untrained(200), ALL["Thompson"], new, 8).mean(0)
    assert untrained[0] < untrained[-1] < curves["Thompson"][-1] - 0.2
