"""Each question's answer from workers' votes, weighted by how reliable each worker proves.

The model is Dawid and Skene's (1979), made hierarchical. Fitted by maximum likelihood, theirs
trusts a worker's record however short it is, and with a few votes a worker it loses to a plain
majority. Here the votes also decide how much workers differ, and whether a worker has one skill
or a whole confusion matrix. A Gibbs sampler averages over all of that.
"""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln, softmax

from trainer.data.ontology import Indices

COLUMNS = ("question", "worker", "answer")
# The crowds considered: how far from chance to perfect the usual worker is, and how many votes
# of a worker's own it takes to outweigh that.
SKILLS = np.linspace(0.2, 0.9, 8)
STRENGTHS = (1, 2, 4, 8, 16, 32, 64)
# Large inputs get fewer sweeps, since their workers' reliability is pinned down sooner.
MIN_SWEEPS, MAX_SWEEPS, SWEEP_BUDGET = 150, 2000, 30_000_000
BURN_IN = 0.2
MAX_CONFUSION_CELLS = 500_000  # beyond this, each worker has one skill
MAX_CELLS = 20_000_000  # questions or workers, times distinct answers

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Aggregate:
    answers: (
        pd.DataFrame
    )  # question, answer, confidence; in the order of the questions' first votes
    reliability: "pd.Series[float]"  # by worker: the estimated chance that a vote is right


@dataclass(frozen=True)
class Agreement:
    observed: float | None  # how often two votes on a question agree; None without such a pair
    alpha: float | None  # Krippendorff's: 1 is perfect, 0 chance; None if there is one answer only


def aggregate(votes: pd.DataFrame, seed: int = 0) -> Aggregate:
    """Aggregate `votes` (question, worker, answer), one for each worker and question.

    A question's answer is always one that some worker gave to it. The order of the rows does not
    matter. Raises `ValueError` where there are too many distinct answers.
    """
    (question, questions), (worker, workers), (answer, answers) = (
        pd.factorize(votes[name], sort=True) for name in COLUMNS
    )
    if max(len(questions), len(workers)) * len(answers) > MAX_CELLS:
        raise ValueError(f"{len(answers):,} distinct answers are too many; votes pick from a list")
    # Where all votes are alike, the workers still had something else to pick.
    tally = np.zeros((len(questions), max(len(answers), 2)))
    np.add.at(tally, (question, answer), 1)
    belief = _posterior(question, worker, answer, tally, seed) if len(votes) else tally
    best = np.where(tally > 0, belief, -1).argmax(axis=1)
    chosen = pd.DataFrame(
        {
            "question": questions,
            "answer": answers[best],
            "confidence": belief[np.arange(len(best)), best],
        }
    )
    right = np.bincount(worker, belief[question, answer]) / np.bincount(worker)
    return Aggregate(
        answers=chosen.iloc[pd.unique(question)].reset_index(drop=True),
        reliability=pd.Series(right, index=workers),
    )


def agreement(votes: pd.DataFrame) -> Agreement:
    """Agreement among `votes` (question, answer), over the questions that have two or more."""
    paired = votes[votes["question"].duplicated(keep=False)]
    if paired.empty:
        return Agreement(None, None)
    alike = paired.groupby(["question", "answer"])["answer"].transform("size")
    others = paired.groupby("question")["answer"].transform("size") - 1
    observed = float(((alike - 1) / others).mean())
    totals = paired["answer"].value_counts()
    by_chance = float((totals * (totals - 1)).sum() / (len(paired) * (len(paired) - 1)))
    return Agreement(observed, (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None)


def _posterior(
    question: Indices, worker: Indices, answer: Indices, tally: Floats, seed: int
) -> Floats:
    """[questions, answers]: the chance that each answer is the true one."""
    rng = np.random.default_rng(seed)
    n_questions, n_answers = tally.shape
    crowd = _Crowd(question, worker, answer, n_answers)
    work = len(question) + tally.size + crowd.confusion_cells
    sweeps = int(np.clip(SWEEP_BUDGET // work, MIN_SWEEPS, MAX_SWEEPS))
    burn_in = int(sweeps * BURN_IN)
    belief, total = tally / tally.sum(axis=1, keepdims=True), np.zeros_like(tally)
    for sweep in range(sweeps):
        truth = (belief.cumsum(axis=1) > rng.random((n_questions, 1))).argmax(axis=1)
        shares = rng.dirichlet(np.bincount(truth, minlength=n_answers) + 2)
        belief = softmax(crowd.draw_log_likelihood(truth, rng) + np.log(shares), axis=1)
        if sweep >= burn_in:
            total += belief
    return total / (sweeps - burn_in)


class _Crowd:
    """The workers' side of the sampler."""

    def __init__(self, question: Indices, worker: Indices, answer: Indices, n_answers: int) -> None:
        self.question, self.worker, self.answer = question, worker, answer
        self.n_answers = n_answers
        self.cast = np.bincount(worker)
        shape = question.max() + 1, len(self.cast) * n_answers
        self.votes = sparse.csr_array(
            (np.ones(len(question)), (question, worker * n_answers + answer)), shape=shape
        )
        cells = shape[1] * n_answers
        self.confusion_cells = cells if cells <= MAX_CONFUSION_CELLS else 0
        # Each crowd is a prior that is worth so many right and wrong votes.
        strength, skill = np.array(list(itertools.product(STRENGTHS, SKILLS))).T
        self.wrong = strength * (1 - skill) * (1 - 1 / n_answers)
        self.right = strength - self.wrong

    def draw_log_likelihood(self, truth: Indices, rng: np.random.Generator) -> Floats:
        """Draw a crowd and its workers given `truth`; score each question's possible truths."""
        n, true = self.n_answers, truth[self.question]
        hits = np.bincount(self.worker[true == self.answer], minlength=len(self.cast))
        misses = self.cast - hits
        total, each_wrong = self.right + self.wrong, self.wrong / (n - 1)
        evidence = [
            _log_rising(self.right, hits)
            + _log_rising(self.wrong, misses)
            - _log_rising(total, self.cast)
            - misses.sum() * np.log(n - 1)
        ]
        if self.confusion_cells:
            cell = (self.worker * n + self.answer) * n + true
            confusion = np.bincount(cell, minlength=self.confusion_cells).reshape(-1, n, n)
            same = np.eye(n, dtype=bool)
            evidence.append(
                _log_rising(self.right, confusion[:, same])
                + _log_rising(each_wrong, confusion[:, ~same])
                - _log_rising(total, confusion.sum(axis=1))
            )
        chances = softmax(np.concatenate(evidence))
        has_matrices, crowd = divmod(rng.choice(len(chances), p=chances), len(total))
        if has_matrices:  # [workers, answer given, true answer]
            drawn = rng.gamma(confusion + np.where(same, self.right[crowd], each_wrong[crowd]))
            drawn = np.maximum(drawn, 1e-9)
            return self.votes @ np.log(drawn / drawn.sum(axis=1, keepdims=True)).reshape(-1, n)
        skill = rng.beta(self.right[crowd] + hits, self.wrong[crowd] + misses).clip(1e-9, 1 - 1e-9)
        weights = np.log(skill * (n - 1) / (1 - skill))[self.worker]
        scores = np.bincount(self.question * n + self.answer, weights, minlength=len(truth) * n)
        return scores.reshape(-1, n).astype(float)


def _log_rising(priors: Floats, counts: Indices) -> Floats:
    """For each prior, the sum over `counts` of log Γ(prior + count) - log Γ(prior)."""
    times = np.bincount(counts.ravel())
    seen = np.flatnonzero(times)
    return times[seen] @ (gammaln(priors + seen[:, None]) - gammaln(priors))
