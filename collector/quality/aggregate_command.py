"""The `aggregate` command, which needs no database."""

from pathlib import Path

import click

from trainer.commands.common import PATH, json_option, print_json, seed_option


@click.command("aggregate")
@click.argument("votes", type=PATH)
@click.option("--out", type=PATH, help="Write the CSV here.  [default: standard output]")
@seed_option
@json_option
def aggregate_command(votes: Path, out: Path | None, seed: int, as_json: bool) -> None:
    """Decide each question from votes, weighting workers by their reliability.

    VOTES is a table with the columns question, worker and answer. The result is a CSV of question,
    answer and confidence.
    """
    from collector.quality.aggregation import COLUMNS, aggregate, agreement
    from trainer.data.cells import one_spelling, spreadsheet_safe
    from trainer.data.tables import read_columns
    from trainer.errors import InputError, reading
    from trainer.storage import writing_file

    rows = read_columns(votes, COLUMNS)
    if out and out.exists() and out.samefile(votes):
        raise InputError(f"{out}: writing here would lose the votes; choose another file")
    cast = rows.assign(answer=one_spelling(rows["answer"]))
    cast = cast.drop_duplicates(["question", "worker"], keep="last")
    with reading(votes):
        result = aggregate(cast, seed)
    agreed = agreement(cast)

    answers = result.answers.round({"confidence": 4})
    safe = {name: answers[name].map(spreadsheet_safe) for name in ("question", "answer")}
    table = answers.assign(**safe).to_csv(index=False, lineterminator="\n")
    if out:
        with writing_file(out) as draft:
            draft.write_text(table, encoding="utf-8")
    if as_json:
        workers = result.reliability.round(4).to_dict()
        print_json(
            {"answers": answers.to_dict("records"), "workers": workers, "agreement": vars(agreed)}
        )
    elif not out:
        click.echo(table, nl=False)

    notes = [f"{len(cast):,} votes by {len(result.reliability):,} workers"]
    if len(cast) < len(rows):
        notes.append(f"{len(rows) - len(cast):,} left out, where the worker voted again")
    if agreed.observed is not None:
        notes.append(f"pairs of votes agree {agreed.observed:.1%} of the time")
    if agreed.alpha is not None:
        notes.append(f"Krippendorff's alpha {agreed.alpha:.3f}")
    click.echo("; ".join(notes), err=True)
