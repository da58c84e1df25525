"""Multi-round dialogues for each CPU second, beside references that hold one at a time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import torch
from scipy import special

from benchmarks import inputs
from benchmarks.bench import Bench, Figures
from benchmarks.measuring import Failed, run
from trainer.common.progress import quietly
from trainer.core.code import load_class
from trainer.core.loop import simulate
from trainer.core.parts import PartCache
from trainer.core.tensors import DatasetTensors
from trainer.data.dataset import Split, load_dataset
from trainer.language.templates import read_templates
from trainer.policies.training import PolicyTrainer
from trainer.rounds.agent import RoundsAgent
from trainer.rounds.game import RoundsGame
from trainer.rounds.state import HISTORY_SLOTS, NO, REJECTED, YES
from trainer.rounds.users import YesNoUsers
from trainer.settings import USERS, TrainSettings

T = TypeVar("T")
MOST_DIALOGUES, SINGLE_DIALOGUES = 12_000, 300


class CountedGame(RoundsGame):
    practised = 0

    def partners(self, *choices: Any, **named: Any) -> Iterator[YesNoUsers]:
        for users in super().partners(*choices, **named):
            self.practised += len(users.opening)
            yield users


def rounds(bench: Bench) -> Figures:
    """On one thread. Training's time includes its updates and its looks at dev."""
    torch.set_num_threads(1)
    dataset, parts = inputs.attributes(bench), bench.inputs / "round-parts"
    data = DatasetTensors(load_dataset(dataset), torch.device("cpu"))
    cache = PartCache(data, read_templates(None), parts)
    figures = {}
    for name in ("scpr", "posterior"):
        settings = TrainSettings(agent=name, user=USERS["yes-no"], quick=bench.size != "full")
        kind = load_class(settings.agent_code, RoundsAgent)
        agent = kind.load(cache, kind.configure(settings), kind.fit_recommender(cache, settings))
        figures[name] = _rates(agent, settings)
    out = bench.scratch / "run"
    run("trainer", "train", dataset, "--user", "yes-no", "--quick", "--out", out)
    return figures | {"evaluate_command": run("trainer", "evaluate", out)[1]}


def _rates(agent: RoundsAgent, settings: TrainSettings) -> Figures:
    users = CountedGame(agent.ranker.data, settings.user)
    training = _seconds(lambda: agent.fit_policy(PolicyTrainer(agent, users, settings, quietly)))[0]
    count = min(MOST_DIALOGUES, len(users.targets(Split.TEST)))
    seconds, outcomes = _seconds(lambda: simulate(agent, users, Split.TEST, count, 0))
    rate, users.batch = count / seconds, 1
    singly = _seconds(lambda: simulate(agent, users, Split.TEST, SINGLE_DIALOGUES, 0))[0]
    figures = {
        "average_turns": float(outcomes["turns"].mean()),
        "training_per_second": users.practised / training,
        "evaluating_per_second": rate,
        "times_batches_of_one": rate * singly / SINGLE_DIALOGUES,
    }
    if settings.agent == "scpr":
        plain = PlainScpr(agent)
        rng, pairs = np.random.default_rng(0), users.targets(Split.TEST)
        pairs = pairs[rng.integers(len(pairs), size=SINGLE_DIALOGUES)]
        seconds, turns = _seconds(lambda: list(map(plain.turns, pairs.users, pairs.items)))
        if abs(np.mean(turns) - figures["average_turns"]) > 4 * np.std(turns) / len(turns) ** 0.5:
            raise Failed(f"the plain reference takes {np.mean(turns):.2f} turns: another method")
        figures["times_plain_python"] = rate * seconds / SINGLE_DIALOGUES
    return figures


def _seconds(work: Callable[[], T]) -> tuple[float, T]:
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


class PlainScpr:
    """The same trained agent and protocol, written with sets and a loop."""

    def __init__(self, agent: RoundsAgent) -> None:
        ranker, has = agent.ranker, agent.ranker.data.catalog.has
        self.users, self.items, self.values = (
            ranker.get_parameter(name).numpy() for name in ("users", "items", "values")
        )
        self.network, self.rng = agent.policy.get_submodule("network"), np.random.default_rng(0)
        self.values_of, self.items_with = has.tolil().rows, list(map(set, has.T.tolil().rows))

    @torch.no_grad()
    def turns(self, user: int, target: int) -> int:
        opening = self.rng.choice(self.values_of[target])
        candidates, asked, history = set(self.items_with[opening]), {opening}, [YES]
        query = self.users[user] + self.values[opening]
        for turn in range(1, 15):
            items = list(candidates)
            scores = self.items[items] @ query
            bits = [len(items) >> bit & 1 for bit in range(20)]
            state = [*history, *[0] * (HISTORY_SLOTS - len(history)), *bits]
            asking, listing = self.network(torch.tensor(state).float())
            value = self._question(items, scores, asked) if asking >= listing else None
            if value is None:
                listed = {items[place] for place in np.argsort(-scores)[:10]}
                if target in listed:
                    return turn
                candidates -= listed
                history.append(REJECTED)
                continue
            asked.add(value)
            history.append(YES if target in self.items_with[value] else NO)
            if history[-1] == YES:
                candidates &= self.items_with[value]
                query = query + self.values[value]
        return 15

    def _question(self, items: list[int], scores: np.ndarray, asked: set[int]) -> int | None:
        weights, shares = special.expit(scores.astype(float)), Counter[int]()
        for item, weight in zip(items, (weights / weights.sum()).tolist(), strict=True):
            for value in self.values_of[item]:
                shares[value] += weight
        gaps = {value: abs(share - 0.5) for value, share in shares.items() if value not in asked}
        best = min(gaps, key=gaps.__getitem__, default=None)
        return best if best is not None and gaps[best] < 0.49999 else None
