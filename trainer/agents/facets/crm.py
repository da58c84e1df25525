"""Chapter 4's conversational recommender model."""

from dataclasses import replace

from trainer.agents.facets.maxent import MaxEntropy, tune_threshold
from trainer.agents.facets.reinforced import NetworkConfig, ReinforcedAgent
from trainer.fitting import Schedule
from trainer.policies.network import StateName
from trainer.policies.training import PolicyTrainer
from trainer.recommenders.fm import FactorizationMachine
from trainer.settings import Algorithm, TrackerName


class CrmConfig(NetworkConfig):
    tracker: TrackerName = "lstm"
    policy: StateName = "belief"
    algorithm: Algorithm = "policy-gradient"


class Crm(ReinforcedAgent[CrmConfig]):
    Config = CrmConfig
    recommender_class = FactorizationMachine

    def fit_policy(self, trainer: PolicyTrainer) -> None:
        """Section 4.3.3: it first learns to predict MaxEnt's actions."""
        data = trainer.game.data
        teacher = replace(self, policy=MaxEntropy(data).to(data.device))
        tune_threshold(replace(trainer, agent=teacher))
        rounds = 2 if trainer.settings.quick else 10
        trainer.imitate(teacher, Schedule(40, rounds, cuts=0, min_gain=0.005))
        super().fit_policy(trainer)
