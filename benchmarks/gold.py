"""How often, and how soon, gold questions stop validators of several kinds.

A simulation of one bundle each, by the collector's own schedule and rules.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import click

from collector.work.settings import CampaignSettings
from collector.work.validation.screening import GoldAnswer, GoldKind, failure, follow_up, kinds_due
from trainer.commands.common import json_option, report

TASKS, GOLD = (
    CampaignSettings.model_fields[name].default for name in ("votes_per_bundle", "gold_per_bundle")
)

Habit = Callable[[bool], bool]  # from the right answer to the one given


def careful(slips: float, refuses: float = 0) -> Habit:
    """`refuses` is the share of right yeses that are not to this person's taste."""
    return lambda right: (right and random.random() >= refuses) != (random.random() < slips)


def always(answer: bool) -> Habit:
    return lambda right: answer


YES, NO, HONEST = always(True), always(False), careful(0)
# Each validator's habits on "natural" and on "complete".
CONSTANT = {
    "yes, yes": (YES, YES),
    "no, no": (NO, NO),
    "yes, no": (YES, NO),
    "no, yes": (NO, YES),
    "yes, honest": (YES, HONEST),
    "no, honest": (NO, HONEST),
    "honest, yes": (HONEST, YES),
    "honest, no": (HONEST, NO),
}
OTHERS = {
    "at random": (careful(0.5), careful(0.5)),
    "2% slips, refuses 10%": (careful(0.02, 0.1), careful(0.02)),
    "5% slips, refuses 20%": (careful(0.05, 0.2), careful(0.05)),
    "10% slips, refuses 30%": (careful(0.1, 0.3), careful(0.1)),
}


class Bundle(NamedTuple):
    stopped: bool
    gold: int
    votes: int


def work(natural: Habit, complete: Habit, size: int) -> Bundle:
    record: list[GoldAnswer] = []
    votes = 0
    while (left := size - len(record) - votes) and not failure(record):
        due = kinds_due(record, GOLD, GOLD - len(record), left)
        if kind := follow_up(record) or next(iter(due), None):
            answers = natural(kind is not GoldKind.GARBLED), complete(kind is not GoldKind.WRONG)
            record.append(GoldAnswer(kind, kind.grade(*answers)))
        else:
            votes += 1
    return Bundle(bool(failure(record)), len(record), votes)


@click.command()
@click.option("--bundles", default=20_000, help="To simulate for each kind of validator.")
@click.option("--size", default=TASKS, help=f"Tasks in a bundle, with its {GOLD} gold questions.")
@json_option
def main(bundles: int, size: int, as_json: bool) -> None:
    """Count the validators whom gold questions stop, and the votes that they cast first."""
    random.seed(0)
    figures = {}
    for name, habits in (CONSTANT | OTHERS).items():
        stopped, gold, votes = zip(*(work(*habits, size) for _ in range(bundles)), strict=True)
        figures[name] = {
            "stopped": sum(stopped) / bundles,
            "mean gold": sum(gold) / bundles,
            "most gold": max(gold),
            "most votes": max(votes),
        }
    report(figures, as_json)
