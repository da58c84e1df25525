"""How many tasks it takes until every facet and act has 10 accepted sentences.

A simulation: each sentence is accepted by chance. Aimed schemas learn of the verdicts after each
round of dialogues, as a served campaign does; uniform ones are drawn for random training pairs.
"""

import itertools
from pathlib import Path

import click
import numpy as np

from collector.models.campaigns import Aim
from collector.work.paraphrase.coverage import ROUND, Coverage, draw_round
from trainer.commands.common import PATH, json_option, report
from trainer.data.dataset import Dataset, load_dataset
from trainer.language.phrasebook import ENOUGH_COLLECTED
from trainer.language.schemas import PLAIN, SchemaMix, sample_schemas, to_schemas
from trainer.language.turns import Schema


def work_needed(
    dataset: Dataset, aim: Aim, mix: SchemaMix, accepted: float, seed: int
) -> tuple[int, int]:
    """The dialogues, and the sentences in them."""
    catalog, rng = dataset.catalog, np.random.default_rng(seed)
    ontology = catalog.ontology
    many = sample_schemas(catalog, rng.integers(catalog.n_items, size=5000), rng, mix)
    possible = Coverage.of(ontology, to_schemas(many, ontology, rng)).acts > 0
    kept: list[Schema] = []
    counts, dialogues, sentences = np.zeros(len(possible)), 0, 0
    while True:
        coverage = Coverage.of(ontology, kept if aim is Aim.COVERAGE else [])
        for dialogue in draw_round(dataset, aim, mix, coverage, ROUND, rng):
            passed = list(itertools.compress(dialogue, rng.random(len(dialogue)) < accepted))
            kept += passed
            counts += Coverage.of(ontology, passed).acts
            dialogues, sentences = dialogues + 1, sentences + len(dialogue)
            if counts[possible].min() >= ENOUGH_COLLECTED:
                return dialogues, sentences


@click.command()
@click.argument("folder", type=PATH)
@click.option("--seeds", default=5, help="Simulations to average.")
@click.option("--accepted", default=0.8, help="The chance that a sentence is accepted.")
@json_option
def main(folder: Path, seeds: int, accepted: float, as_json: bool) -> None:
    """Count the work until every facet and act of a dataset has 10 accepted sentences."""
    dataset, figures = load_dataset(folder), {}
    for (acts, mix), aim in itertools.product([("all", SchemaMix()), ("plain", PLAIN)], Aim):
        needed = [work_needed(dataset, aim, mix, accepted, seed) for seed in range(seeds)]
        dialogues, sentences = np.mean(needed, axis=0).tolist()
        figures[f"{acts} acts, {aim}"] = {"dialogues": dialogues, "sentences": sentences}
    report(figures, as_json)
