"""What every ranker does."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from torch import Tensor, nn

from trainer.core.game import Audience
from trainer.core.tensors import DatasetTensors
from trainer.rounds.state import Rounds

if TYPE_CHECKING:
    from trainer.rounds.rankers.training import RankerData


class Ranker(nn.Module, ABC):
    reads_history = False  # as for a `Recommender`
    trained_as: "type[Ranker] | None" = None  # the ranker whose trained weights this one uses

    def __init__(self, data: DatasetTensors) -> None:
        super().__init__()
        self.data = data

    def fit(self, training: "RankerData") -> None:
        """Nothing to learn, unless a ranker says otherwise."""

    def profile(self, audience: Audience) -> Tensor:
        """[dialogues, ...]: whatever is known before a word is said."""
        return self.data.tensor(audience.users)

    def learn(self, rounds: Rounds) -> Tensor:
        """The profile once the latest exchange is taken in."""
        return rounds.profile

    @abstractmethod
    def scores(self, rounds: Rounds) -> Tensor:
        """[dialogues, items]: higher is better. Only the candidates' scores are used."""


class Popularity(Ranker):
    """How many users have each item in train."""

    def scores(self, rounds: Rounds) -> Tensor:
        return self.data.tensor(self.data.popularity).float().expand(len(rounds.users), -1)
