"""The `aggregate` command, which needs no database."""

from pathlib import Path

import click

from collector.sentences.aggregation import aggregate, agreement
from collector.sentences.vote_files import read_votes, with_verdicts
from trainer.commands.common import PATH, json_option, print_json, seed_option
from trainer.common.storage import writing_file
from trainer.common.wording import counted
from trainer.data.cells import spreadsheet_safe
from trainer.errors import InputError, reading


@click.command()
@click.argument("votes", type=PATH)
@click.option("--out", type=PATH, help="Write the CSV here.  [default: standard output]")
@seed_option
@json_option
def aggregate_command(votes: Path, out: Path | None, seed: int, as_json: bool) -> None:
    """Decide each question from votes, weighting workers by their reliability.

    VOTES is a table with the columns question, worker and answer. The result is a CSV of question,
    answer and confidence. From `export votes`, it leaves out the votes that are not counted, and
    gives the verdicts that the collector has reached.
    """
    file = read_votes(votes)
    if out and out.exists() and out.samefile(votes):
        raise InputError(f"{out}: writing here would lose the votes; choose another file")
    with reading(votes):
        result = aggregate(file.votes, seed)
    agreed = agreement(file.votes)

    answers = with_verdicts(result.answers, file.verdicts).round({"confidence": 4})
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

    notes = [f"{counted(len(file.votes), 'vote')} by {counted(len(result.reliability), 'worker')}"]
    if file.repeated:
        notes.append(f"{file.repeated:,} left out, where the worker voted again")
    if file.uncounted:
        notes.append(f"{file.uncounted:,} left out as not counted")
    if overruled := (answers["answer"] != result.answers["answer"]).sum():
        notes.append(f"on {overruled:,} the table's app_verdict stands against the weighted votes")
    if agreed.observed is not None:
        notes.append(f"pairs of votes agree {agreed.observed:.1%} of the time")
    if agreed.alpha is not None:
        notes.append(f"Krippendorff's alpha {agreed.alpha:.3f}")
    click.echo("; ".join(notes), err=True)
