"""A simulated user of one's own: python -m trainer evaluate RUN --user own_user:Bored"""

from collections.abc import Callable
from dataclasses import replace

from torch import Tensor

from trainer.core.game import Reaction
from trainer.simulation.game import FacetGame
from trainer.simulation.users import SimulatedUsers


class BoredUsers(SimulatedUsers):
    """They answer one question, and leave at a second."""

    def react(
        self, live: Tensor, turn: int, action: Tensor, scores_of: Callable[[Tensor], Tensor]
    ) -> Reaction:
        usual = super().react(live, turn, action, scores_of)
        leaves = usual.goes_on & (turn > 0)
        reward = usual.reward.masked_fill(leaves, self.settings.quit_reward)
        return replace(usual, goes_on=usual.goes_on & ~leaves, reward=reward)


class Bored(FacetGame):
    users_class = BoredUsers
