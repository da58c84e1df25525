"""The agents whose policies learn nothing."""

from typing import ClassVar

from trainer.rounds.agent import RoundsAgent, RoundsConfig
from trainer.rounds.policies.rules import AlwaysList, MaxEntropy
from trainer.rounds.rankers.base import Popularity, Ranker
from trainer.rounds.rankers.machines import AttributeMachine, ReflectingMachine


class AbsGreedy(RoundsAgent[RoundsConfig]):
    """Only ever lists, and reflects on each list that fails."""

    recommender_class = ReflectingMachine

    @classmethod
    def make_policy(cls, ranker: Ranker, config: RoundsConfig) -> AlwaysList:
        return AlwaysList(ranker.data)


class MaxEnt(RoundsAgent[RoundsConfig]):
    recommender_class: ClassVar[type[Ranker]] = AttributeMachine

    @classmethod
    def make_policy(cls, ranker: Ranker, config: RoundsConfig) -> MaxEntropy:
        return MaxEntropy(ranker.data)


class RuleConfig(RoundsConfig):
    drop_refused: bool = True


class Rule(MaxEnt):
    """The simplest agent that could work: nothing in it is trained."""

    Config = RuleConfig
    recommender_class = Popularity
