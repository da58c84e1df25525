"""The agents whose policies learn nothing."""

from trainer.core.tensors import DatasetTensors
from trainer.rounds.agent import RoundsAgent, RoundsConfig, RoundsParts
from trainer.rounds.policies.rules import AlwaysList, MaxEntropy
from trainer.rounds.rankers.base import Popularity
from trainer.rounds.rankers.machines import AttributeMachine, ReflectingMachine


class AbsGreedy(RoundsAgent[RoundsConfig]):
    """Only ever lists, and reflects on each list that fails."""

    @classmethod
    def build(cls, data: DatasetTensors, config: RoundsConfig) -> RoundsParts:
        return ReflectingMachine(data), AlwaysList(data)


class MaxEnt(RoundsAgent[RoundsConfig]):
    @classmethod
    def build(cls, data: DatasetTensors, config: RoundsConfig) -> RoundsParts:
        return AttributeMachine(data), MaxEntropy(data)


class RuleConfig(RoundsConfig):
    drop_refused: bool = True


class Rule(RoundsAgent[RuleConfig]):
    """The simplest agent that could work: nothing in it is trained."""

    Config = RuleConfig

    @classmethod
    def build(cls, data: DatasetTensors, config: RuleConfig) -> RoundsParts:
        return Popularity(data), MaxEntropy(data)
