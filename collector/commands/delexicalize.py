"""`collector delexicalize`."""

from pathlib import Path

import click

from collector.sentences.delexicalize.sentences import delexicalize
from trainer.commands.common import PATH, print_json
from trainer.common.wording import counted
from trainer.data.dataset import load_dataset
from trainer.language.templates import TemplateSet, distinct
from trainer.language.turns import read_turns
from trainer.language.values import Spelling, ontology_of_turns


@click.command()
@click.argument("turns", type=PATH)
@click.option("--dataset", type=PATH, help="Use this dataset's values, bins and aliases.")
@click.option("--out", type=PATH, help="Also write the templates and aliases as a template set.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)  # it prints nothing else
def delexicalize_command(turns: Path, dataset: Path | None, out: Path | None) -> None:
    """Turn labelled sentences into templates.

    Prints a JSON line for each turn: its `template`, the `spans` of its values and, where the
    template is null, the `doubt`. The turns' own spans are ignored.
    """
    unmarked = [turn.model_copy(update={"spans": {}}) for turn in read_turns(turns)]
    ontology = load_dataset(dataset).catalog.ontology if dataset else ontology_of_turns(unmarked)
    result = delexicalize(ontology, list(map(Spelling(ontology).turn, unmarked)))
    templates = [outcome.template for outcome in result.outcomes if outcome.template]
    if out:
        TemplateSet(templates=distinct(templates), aliases=result.aliases).save(out)
    for outcome in result.outcomes:
        line = {"template": outcome.template and outcome.template.text, "spans": outcome.spans}
        print_json(line | ({"doubt": outcome.doubt} if outcome.doubt else {}))
    sentences = counted(len(unmarked), "sentence")
    click.echo(f"{len(templates):,} of {sentences} became templates.", err=True)
