"""Commands that write collected data to files."""

from collections.abc import Iterable
from pathlib import Path

import click

from collector.commands.common import fail_on_damage, in_app
from collector.core.tables import FORMATS
from trainer.commands.common import PATH
from trainer.common.storage import writing_file

_TABLES = {
    "templates": "The template set that the trainer reads; as .csv or .jsonl, a plain list.",
    "turns": "The accepted sentences, as labelled turns (.jsonl or .csv).",
    "sentences": "Every sentence, with its verdict and flags (.jsonl or .csv).",
    "votes": "Every vote (.jsonl or .csv).",
}


@click.group()
def export() -> None:
    """Write collected data to a file. Workers appear by pseudonym."""


def write_text(out: Path, pieces: Iterable[str]) -> None:
    with writing_file(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
    click.echo(f"Wrote {out}", err=True)
    fail_on_damage()


def _add_command(what: str) -> None:
    @export.command(what, help=_TABLES[what])
    @click.option("--out", type=PATH, required=True, help="The file; its ending is the format.")
    @click.option("--dataset", help="Needed once campaigns use more than one dataset.")
    @click.option("--rehearsal", is_flag=True, help="Rehearsals' data instead of real data.")
    @in_app
    def command(out: Path, dataset: str | None, rehearsal: bool) -> None:
        from collector.sentences import exports

        ending = out.suffix.lower().lstrip(".")
        scope = exports.find_scope(dataset, rehearsal)
        write_text(out, exports.export(what, scope, ending if ending in FORMATS else "json"))


for table in _TABLES:
    _add_command(table)

COMMANDS = [export]
