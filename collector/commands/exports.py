"""Commands that write collected data to files."""

from collections.abc import Iterable
from pathlib import Path

import click

from collector.commands.common import fail_on_damage, in_app
from collector.commands.options import row_id
from collector.core.tables import FORMATS
from collector.payments import launching, statements
from collector.sentences import exports
from trainer.commands.common import PATH
from trainer.common.storage import writing_file

out_option = click.option(
    "--out", type=PATH, required=True, help="The file; its ending is the format."
)


def write_text(out: Path, pieces: Iterable[str]) -> None:
    with writing_file(out) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
    click.echo(f"Wrote {out}", err=True)
    fail_on_damage()


def _of_collections(what: str, summary: str) -> click.Command:
    @click.command(help=summary)
    @out_option
    @click.option("--dataset", help="Needed once campaigns use more than one dataset.")
    @click.option("--rehearsal", is_flag=True, help="Rehearsals' data instead of real data.")
    @in_app
    def command(out: Path, dataset: str | None, rehearsal: bool) -> None:
        ending = out.suffix.lower().lstrip(".")
        scope = exports.find_scope(dataset, rehearsal)
        write_text(out, exports.export(what, scope, ending if ending in FORMATS else "json"))

    return command


def _of_launches(what: str, summary: str) -> click.Command:
    @click.command(help=summary)
    @out_option
    @click.option("--campaign", "campaign_id", type=row_id, help="One campaign instead of all.")
    @in_app
    def command(out: Path, campaign_id: int | None) -> None:
        launches = (
            [launching.find_launch(campaign_id)] if campaign_id else statements.real_launches()
        )
        write_text(out, statements.export(what, launches, out.suffix.lower().lstrip(".")))

    return command


templates = _of_collections(
    "templates", "The template set that the trainer reads; as .csv or .jsonl, a plain list."
)
turns = _of_collections("turns", "The accepted sentences, as labelled turns (.jsonl or .csv).")
sentences = _of_collections(
    "sentences", "Every sentence, with its verdict and flags (.jsonl or .csv)."
)
votes = _of_collections("votes", "Every vote (.jsonl or .csv).")
payments = _of_launches("payments", "The payment list, with workers' real ids (.csv or .jsonl).")
ledger = _of_launches("ledger", "Every amount reserved, freed or spent, in cents (.csv or .jsonl).")
