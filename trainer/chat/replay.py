"""Puts a run in the place of the agent of a logged dialogue, for an off-policy estimate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from trainer.chat.interview import Interview
from trainer.evaluation.ranking import target_ranks
from trainer.trackers.base import Utterance


@dataclass(frozen=True)
class LoggedTurn:
    said: Utterance
    facet: str | None  # that the agent then asked about; None where it recommended
    chances: Mapping[str | None, float]  # that it had of taking each action


@dataclass(frozen=True)
class LoggedDialogue:
    user: str
    target: int
    turns: Sequence[LoggedTurn]
    items: Sequence[int]  # the list that it ended in, if any


@dataclass(frozen=True)
class Replay:
    weight: float = 0  # 0 unless the run would have taken every logged action
    # The weight so far, where the run came to an action that the logger could not take. Its mean
    # estimates the share of the run's own dialogues that such a log can never show.
    unsupported: float = 0
    rank: float = np.nan  # of the target in the run's own list; NaN if it is not there
    same_list: bool = True  # also where the dialogue ended before any


@torch.no_grad()
def replay(
    run: Interview, logger: Interview, dialogue: LoggedDialogue, rng: np.random.Generator
) -> Replay:
    """`run` takes its likeliest action, as it does with people. It hears the words for itself."""
    names, weight = [*(facet.name for facet in run.ontology.facets), None], 1.0
    said: list[Utterance] = []
    for turn in dialogue.turns:
        said.append(turn.said)
        situation = run.situation(dialogue.user, said)
        own = names[int(run.agent.act(situation).action)]
        if not turn.chances.get(own):
            return Replay(unsupported=weight)
        if own != turn.facet:
            return Replay()
        weight /= turn.chances[own]
    if dialogue.turns[-1].facet is not None:
        return Replay(weight)

    scores, items = situation.scores, list(dialogue.items)
    shown = situation if logger is run else logger.situation(dialogue.user, said)
    chance = chance_of_list(items, scores[0], run.rules.list_length)
    if chance and chance == chance_of_list(items, shown.scores[0], run.rules.list_length):
        listed = dialogue.target in items
        return Replay(weight, rank=items.index(dialogue.target) + 1 if listed else np.nan)
    rank = target_ranks(scores, run.data.tensor([dialogue.target]), rng.random()).item()
    return Replay(weight, rank=rank if rank <= run.rules.list_length else np.nan, same_list=False)


def chance_of_list(items: list[int], scores: Tensor, length: int) -> float:
    """That `items` is the list. It is 1 or 0, but for ties, which are broken at random."""
    own, best = scores[items], scores[scores > -torch.inf].sort(descending=True).values[:length]
    if len(own) != len(best) or not torch.allclose(own, best):
        return 0
    rivals = (own[:, None] == scores).sum(1) - (own[:, None] == own).tril(-1).sum(1)
    return (1 / rivals.double()).prod().item()
