import json

import numpy as np
import pytest
import pytrec_eval
import torch

from trainer.data.dataset import Split
from trainer.errors import InputError
from trainer.evaluation.metrics import ranking_metrics, rmse
from trainer.recommenders.held_out import HeldOut
from trainer.reproduce.run_metrics import run_metrics
from trainer.runs import load_run


def by_trec_eval(scores, relevant, k):
    """It has no cut-off for MRR and F1, so it is given the lists rather than all scores."""
    names = {"hit": f"success_{k}", "precision": f"P_{k}", "recall": f"recall_{k}", "f1": "set_F"}
    names |= {"mrr": "recip_rank", "map": f"map_cut_{k}", "ndcg": f"ndcg_cut_{k}"}
    judged = {str(n): {str(i): int(r) for i, r in enumerate(row)} for n, row in enumerate(relevant)}
    lists = {
        str(n): {str(i): float(row[i]) for i in np.argsort(-row)[:k]}
        for n, row in enumerate(scores)
    }
    found = pytrec_eval.RelevanceEvaluator(judged, set(names.values())).evaluate(lists)
    return {ours: [found[n][theirs] for n in judged] for ours, theirs in names.items()}


@pytest.mark.parametrize("k", [1, 5, 10, 40])
def test_the_metrics_are_trec_evals(rng, k):
    relevant = rng.random((200, 40)) < rng.random((200, 1)) ** 2
    relevant[:, 0] = True
    scores = rng.normal(size=relevant.shape) + relevant
    ours = ranking_metrics(scores, relevant, k)
    for name, theirs in by_trec_eval(scores, relevant, k).items():
        assert ours[name].tolist() == pytest.approx(theirs), name


def test_rmse_is_torchs(rng):
    predicted, actual = torch.tensor(rng.normal(size=(2, 50)))
    theirs = torch.nn.functional.mse_loss(predicted, actual).sqrt()
    assert rmse(predicted.tolist(), actual.numpy()) == pytest.approx(theirs.item())


@pytest.mark.parametrize("score", [0, -3.5])
def test_ties_favour_no_item(score):
    relevant = np.tile(np.arange(20) == 0, (4000, 1))
    found = ranking_metrics(np.full(relevant.shape, score), relevant, k=5)
    assert found["hit"].mean() == pytest.approx(0.25, abs=0.03)


def test_unlisted_items_empty_cases_and_bad_input():
    found = ranking_metrics([[1, -np.inf], [1, 2]], [[1, 1], [0, 0]], k=5)
    assert found.loc[0, ["precision", "recall"]].tolist() == [0.2, 0.5]
    assert found.loc[1].isna().all()
    with pytest.raises(ValueError, match="NaN"):
        ranking_metrics([[np.nan]], [[1]])
    with pytest.raises(ValueError, match="cases, items"):
        ranking_metrics([[1, 2]], [[1]])


def test_a_runs_metrics_are_over_all_unseen_items(trainer, sample_run):
    found = json.loads(trainer("metrics", sample_run.folder, "--k", 5, "--json"))
    data = sample_run.data
    liked = data.dataset.pairs[Split.TEST].rated_at_least(4)
    users = np.unique(liked.users)
    scores = sample_run.agent.prior_scores(users)
    scores = scores.masked_fill(data.seen_by(users), -1e9).numpy()
    theirs = by_trec_eval(scores, data.interactions(liked)[users].toarray(), 5)
    assert {name: found[name] for name in theirs} == pytest.approx(
        {name: np.mean(each) for name, each in theirs.items()}
    )
    assert found["intervals"]["rmse"][0] < found["rmse"] < found["intervals"]["rmse"][1]

    words = "metrics", sample_run.folder, "--k", 5, "--dialogues", 300, "--facets"
    told = json.loads(trainer(*words, 3, "--json"))
    assert told["hit"] == told["recall"] > found["recall"] + 0.3 and told["mrr"] == told["map"]
    assert "has only" in trainer(*words, 99, fails=True)


def test_scores_that_know_the_ratings_have_the_smaller_error(sample_run):
    data = sample_run.data
    held = [data.dataset.pairs[split] for split in (Split.DEV, Split.TEST)]
    truth = sum(data.interactions(pairs, pairs.ratings - 3.5) for pairs in held)
    knowing, blind = (
        HeldOut(data, lambda users, share=share: share * torch.tensor(truth[users].toarray()))
        .rating_errors(Split.TEST)["squared"]
        .mean()
        for share in (1, 0)
    )
    assert knowing < 0.4 * blind and blind == pytest.approx(held[1].ratings.var(), rel=0.25)


def test_a_yes_no_run_is_measured_before_any_opening(round_runs):
    run = load_run(round_runs["rule"])
    data = run.data
    popular = HeldOut(data, lambda users: data.tensor(data.popularity).expand(len(users), -1) * 1.0)
    expected = popular.lists(data.dataset.pairs[Split.TEST].rated_at_least(4), k=10)
    assert run_metrics(run)["ndcg"] == pytest.approx(expected["ndcg"].mean())
    with pytest.raises(InputError, match="leave out --facets"):
        run_metrics(run, facets=1)
