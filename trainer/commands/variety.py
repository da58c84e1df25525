"""The command that measures collected language."""

from dataclasses import asdict
from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, report, seed_option
from trainer.errors import InputError
from trainer.evaluation import variety as measuring
from trainer.language.turns import read_turns

SCHEMAS_SHOWN = 10


@click.command()
@click.argument("turns", type=PATH)
@seed_option
@json_option
def variety(turns: Path, seed: int, as_json: bool) -> None:
    """Distinct-n of labelled turns, and BLEU and ROUGE among paraphrases of one schema."""
    found = measuring.variety(read_turns(turns), seed)
    if not found.sentences:
        raise InputError(f"{turns}: no turn has a word")
    report_variety(found, as_json)


def report_variety(found: measuring.Variety, as_json: bool) -> None:
    most = {
        each.schema: f"sentences {each.sentences:,}, wordings {each.wordings:,}, "
        f"BLEU {each.overlap['bleu']:.2f}, ROUGE-L {each.overlap['rouge_l']:.2f}"
        for each in found.schemas[:SCHEMAS_SHOWN]
    }
    report(asdict(found) | ({} if as_json else {"schemas": most}), as_json)
