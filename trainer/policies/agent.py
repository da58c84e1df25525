"""An agent whose actions come from a policy, and whose tracker reads what people type."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import torch
from torch.nn import functional
from typing_extensions import TypeVar

from trainer.common.progress import Progress
from trainer.core.agent import Agent, Decision, StateT
from trainer.core.code import load_class
from trainer.core.parts import (
    LIVE_TRACKER,
    POLICY,
    RECOMMENDER,
    TRACKER,
    Inputs,
    PartCache,
    Parts,
    load_fixed,
    load_weights,
    save_weights,
)
from trainer.data.dataset import Split
from trainer.errors import InputError
from trainer.fitting import seeded
from trainer.language.turns import Turn
from trainer.policies.base import Heard, Policy, Situation
from trainer.policies.training import PolicyTrainer
from trainer.settings import TrainSettings
from trainer.trackers.parts import TrackerConfig, fit_live_tracker, fit_tracker, load_tracker

ConfigT = TypeVar("ConfigT", bound=TrackerConfig, default=Any)


class PolicyAgent(Agent[ConfigT, StateT, Situation[Heard]], Generic[ConfigT, StateT, Heard]):
    """Its recommender is fitted first, and then its policy, with the recommender fixed."""

    # Its constructor is given the data, and any fields of the config that it names.
    recommender_class: ClassVar[type]
    policy: Policy[Heard]

    @abstractmethod
    def __init__(
        self, config: ConfigT, recommender: Any, policy: Policy[Heard], tracker: Any
    ) -> None: ...

    @classmethod
    def make_policy(cls, recommender: Any, config: ConfigT) -> Policy[Heard]:
        """Untrained."""
        raise InputError(f"{cls.__name__} needs a `make_policy` method")

    @classmethod
    @abstractmethod
    def fit_recommender(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        """The parts that come before the policy."""

    def fit_policy(self, trainer: PolicyTrainer[Heard]) -> None:
        """Train or tune the policy in place. A rule has nothing to learn."""

    @classmethod
    def fit(cls, cache: PartCache, settings: TrainSettings) -> Parts:
        config = cls.configure(settings)
        parts = cls.fit_recommender(cache, settings)

        def build(folder: Path, progress: Progress) -> None:
            agent = cls._without_policy_weights(cache, config, parts)
            game = agent.open_game(cache, settings.user, Split.DEV, settings.seed)
            agent.fit_policy(PolicyTrainer(agent, game, settings, progress))
            save_weights(agent.policy, folder)

        earlier = [part.name for part in parts.values()]
        needs = [cls.__name__, earlier, config.model_dump(mode="json"), settings.user.model_dump()]
        code = cls, load_class(settings.user.kind.code, object)
        return parts | {POLICY: cache.part(POLICY, settings, code, needs, build)}

    @classmethod
    def fit_for_people(
        cls, cache: PartCache, settings: TrainSettings, turns: Sequence[Turn]
    ) -> Parts:
        config = cls.configure(settings)
        measured = fit_tracker(cache, settings, config.tracker, config.tracker_accuracy)
        return {LIVE_TRACKER: fit_live_tracker(cache, settings, config.tracker, measured, turns)}

    @classmethod
    def load(cls, inputs: Inputs, config: ConfigT, parts: Parts) -> Self:
        with seeded(0):  # leaves the caller's random stream where it was
            agent = cls._without_policy_weights(inputs, config, parts)
        if POLICY in parts:
            load_weights(agent.policy, parts[POLICY])
        return agent

    @classmethod
    def _without_policy_weights(cls, inputs: Inputs, config: ConfigT, parts: Parts) -> Self:
        recommender = load_fixed(cls.recommender_class, inputs.data, config, parts[RECOMMENDER])
        tracker = load_tracker(inputs, config.tracker, parts[TRACKER]) if TRACKER in parts else None
        policy = cls.make_policy(recommender, config).to(inputs.data.device)
        return cls(config, recommender, policy, tracker)

    def act(self, situation: Situation[Heard], explore: torch.Generator | None = None) -> Decision:
        preferences = self.policy(situation)
        askable, questions = situation.askable, preferences.questions
        allowed = askable if questions is None else askable.gather(1, questions)
        allowed = functional.pad(allowed, (0, 1), value=True)
        logits = preferences.logits.masked_fill(~allowed, -torch.inf)
        logits[logits.detach().amax(1) == -torch.inf, -1] = 0  # with nothing to ask, it recommends
        log_chances = logits.log_softmax(1)
        if explore is None:
            action = choice = log_chances.argmax(1)
        else:
            action = choice = torch.multinomial(log_chances.exp(), 1, generator=explore)[:, 0]
        if questions is not None:
            actions = functional.pad(questions, (0, 1), value=askable.shape[1])
            action = actions.gather(1, choice[:, None])[:, 0]
        return Decision(action, choice, log_chances, preferences.value)
