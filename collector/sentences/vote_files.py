"""Reads a table of votes, with what the collector's own export adds to it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from collector.sentences.aggregation import COLUMNS
from trainer.data.cells import one_spelling, read_answers
from trainer.data.ontology import YES
from trainer.data.tables import Table, read_columns, read_table
from trainer.errors import InputError

COUNTED, VERDICT = "counted", "app_verdict"  # the export's columns


@dataclass(frozen=True)
class VoteFile:
    votes: pd.DataFrame  # question, worker, answer: those that count
    verdicts: "pd.Series[str]"  # by question: yes or no, where the collector has decided
    repeated: int  # rows left out for the worker's later vote on the question
    uncounted: int  # rows left out as a stopped worker's


def read_votes(path: Path) -> VoteFile:
    rows, table = read_columns(path, COLUMNS), read_table(path, COLUMNS)
    latest = rows.assign(answer=one_spelling(rows["answer"]))
    latest = votes = latest.drop_duplicates(["question", "worker"], keep="last")
    if counted := table.find(COUNTED):
        votes = latest[_yes_or_no(table, counted, latest.index) == YES]
    if votes.empty:
        raise InputError(f"{path}: none of its votes is counted, so there is nothing to decide")
    verdicts = pd.Series(dtype=str)
    if verdict := table.find(VERDICT):
        decided = latest[table.cells[verdict][latest.index] != ""]
        verdicts = _yes_or_no(table, verdict, decided.index).groupby(decided["question"]).last()
    return VoteFile(votes, verdicts, len(rows) - len(latest), len(latest) - len(votes))


def with_verdicts(answers: pd.DataFrame, verdicts: "pd.Series[str]") -> pd.DataFrame:
    """`answers`, unless two votes alike or a researcher decided otherwise than the model does.

    The confidence stays the model's, in the answer that is given.
    """
    verdict = answers["question"].map(verdicts)
    differs = verdict.notna() & (verdict != read_answers(answers["answer"]))
    return answers.assign(
        answer=answers["answer"].mask(differs, verdict),
        confidence=answers["confidence"].mask(differs, 1 - answers["confidence"]),
    )


def _yes_or_no(table: Table, column: str, rows: "pd.Index[int]") -> "pd.Series[str]":
    cells = table.cells[column][rows]
    answers = read_answers(cells)
    if (unclear := answers.isna()).any():
        cause = f"{column} is {cells[unclear].iloc[0]!r}; write true or false"
        raise table.error(unclear.idxmax(), cause)
    return answers
