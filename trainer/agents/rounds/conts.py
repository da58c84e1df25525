"""ConTS (Li et al. 2021): Thompson sampling, with items and values as arms alike."""

from collections.abc import Callable

import torch
from torch import Tensor

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.policies.base import Policy, Preferences, Situation
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.base import FACTORS
from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.policies.rules import ask_or_list, if_useful, value_shares
from trainer.rounds.rankers.embedding import EmbeddingRanker, Tables
from trainer.rounds.rankers.machines import AttributeMachine
from trainer.rounds.state import FOUND, NO, NONE, REJECTED, YES, Rounds, Transcript

REWARDS = {FOUND: 1.2, YES: 0.5, NO: -0.02, REJECTED: -0.8}
EXPLORATION = 0.01
SCALE = 0.05  # the reward that a unit of score predicts; chosen on dev
TRUST = 0.03  # the weight of an observation against the prior; chosen on dev
HEAD_STARTS = (-8, -2, 0, 2, 4, 8, 16, 64)
# A profile has these rows, and then the posterior's precision B.
SAMPLE, FIRST_USER, EVIDENCE = range(3)


class ThompsonRanker(EmbeddingRanker):
    """Keeps a Gaussian over the user's vector. The arms' vectors are EAR's, and stay fixed."""

    trained_as = AttributeMachine

    def profile(self, audience: Audience) -> Tensor:
        user = super().profile(audience)
        precision = torch.eye(FACTORS, device=user.device).expand(len(user), -1, -1)
        return torch.cat([torch.stack([user, user, user], dim=1), precision], dim=1)

    def query(self, user: Tensor, heard: Transcript, tables: Tables) -> Tensor:
        return user[:, SAMPLE] + heard.sum_of(YES, tables.values)

    def learn(self, rounds: Rounds) -> Tensor:
        first, evidence = rounds.profile[:, FIRST_USER], rounds.profile[:, EVIDENCE]
        precision = rounds.profile[:, EVIDENCE + 1 :]
        if rounds.turn:  # what a user volunteers is no played arm
            values, items = rounds.values[:, -1:], rounds.items[:, -1]
            arms = torch.cat([self.values[values], self.items[items]], dim=1)
            reward = sum(r * (rounds.outcomes[:, -1:] == kind) for kind, r in REWARDS.items())
            played = (torch.cat([values, items], dim=1) != NONE) & (reward != 0)
            arms = arms * played[..., None]
            context = first + Transcript(rounds.exchanges[:, :-1]).sum_of(YES, self.values)
            surprise = reward - SCALE * (arms @ context[..., None])[..., 0]
            evidence = evidence + TRUST * (surprise[:, None] @ arms)[:, 0]
            precision = precision + TRUST * SCALE * arms.mT @ arms
        root = torch.linalg.cholesky(precision)
        whitened = torch.linalg.solve_triangular(root, evidence[..., None], upper=False)
        noisy = whitened + EXPLORATION * torch.randn_like(whitened)
        sample = torch.linalg.solve_triangular(root.mT, noisy, upper=True)[..., 0]
        return torch.cat([torch.stack([sample, first, evidence], dim=1), precision], dim=1)


class BestArm(Policy[Rounds]):
    """Pairwise training leaves items and values on no common scale, so dev sets the offset."""

    head_start: Tensor

    def __init__(self, data: DatasetTensors, preferences: Callable[[Rounds], Tensor]) -> None:
        super().__init__(data)
        self.preferences = preferences
        self.register_buffer("head_start", torch.tensor(0.0))

    def forward(self, situation: Situation[Rounds]) -> Preferences:
        rounds = situation.belief
        shares = value_shares(self.data, rounds.candidates.float(), situation.askable)
        best = self.preferences(rounds).where(if_useful(shares) > 0, -torch.inf).topk(1)
        lists = best.values[:, 0] + self.head_start <= situation.scores.amax(1)
        return ask_or_list(best.indices, lists | (rounds.size <= rounds.list_length))


class ConTS(RoundsAgent[RoundsConfig]):
    policy: BestArm
    recommender_class = ThompsonRanker

    @classmethod
    def make_policy(cls, ranker: ThompsonRanker, config: RoundsConfig) -> BestArm:
        return BestArm(ranker.data, ranker.preferences)

    def fit_policy(self, trainer: PolicyTrainer[Rounds]) -> None:
        trainer.tune("Values' head start", self.policy.head_start, HEAD_STARTS)
