import numpy as np
import pandas as pd
import pytest
from scipy import stats

from collector.work.study import sizing
from collector.work.study.measures import difference, holm
from collector.work.study.settings import Design


def compare(ours, theirs):
    """Each is [workers, dialogues]."""
    workers = pd.Series([np.indices(side.shape)[0].ravel() for side in (ours, theirs)]).explode()
    values = pd.Series(np.concatenate([ours.ravel(), theirs.ravel()]), dtype=float)
    people = workers.astype(int).reset_index(drop=True)
    return difference(values[: ours.size], values[ours.size :], people)


def test_a_balanced_study_gets_the_paired_t_test_of_workers_means():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 12, 4))
    found, expected = compare(ours, theirs), stats.ttest_rel(ours.mean(1), theirs.mean(1))
    assert found.p_value == pytest.approx(expected.pvalue)
    assert (found.low, found.high) == pytest.approx(expected.confidence_interval())


def test_workers_tastes_make_no_false_findings_where_a_test_of_dialogues_does():
    rng, ours, naive = np.random.default_rng(0), [], []
    for _ in range(400):
        a, b = rng.normal(size=(2, 20, 1)) + rng.normal(size=(2, 20, 8))  # equal on average
        ours.append(compare(a, b[:, :5]).p_value)
        naive.append(stats.ttest_ind(a.ravel(), b[:, :5].ravel()).pvalue)
    assert 0.025 < np.mean(np.array(ours) < 0.05) < 0.08
    assert np.mean(np.array(naive) < 0.05) > 0.2


def test_one_worker_or_no_variation_gives_no_test():
    assert compare(np.array([[1, 0, 1]]), np.array([[0, 0, 1]])).p_value is None
    unvaried = compare(np.ones((2, 2)), np.zeros((2, 2)))
    assert (unvaried.mean, unvaried.low, unvaried.p_value) == (1, None, None)


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_a_study_of_the_advised_size_has_the_promised_power():
    design, rng = Design(baseline=0.3, difference=0.15), np.random.default_rng(0)
    workers = sizing.size(design)["workers"]
    detected = []
    for _ in range(400):
        skill = rng.uniform(-0.1, 0.1, (workers, 1))
        rates = skill + rng.uniform(-0.17, 0.17, (2, workers, 1)) + [[[0.45]], [[0.3]]]
        detected.append(compare(*(rng.random((2, workers, 4)) < rates)).p_value < 0.05)
    assert 0.75 < np.mean(detected) < 0.88


def test_independent_dialogues_need_what_the_textbook_says():
    # 1.96 and 0.84 standard errors, between proportions of 0.35 and 0.45.
    each = (1.96 + 0.8416) ** 2 * (0.35 * 0.65 + 0.45 * 0.55) / 0.1**2
    assert sizing.size(Design(dialogues_per_worker=2))["workers"] == pytest.approx(each, abs=3)


def test_the_smallest_difference_is_the_inverse_of_the_size():
    design = Design(agents=3, dialogues_per_worker=9)
    assert sizing.smallest_difference(design, sizing.size(design)["dialogues"]) == 0.1
    assert sizing.smallest_difference(design, 9) is None
