"""A study's tables. Workers appear by pseudonym."""

from collections.abc import Iterator
from dataclasses import asdict

import sqlalchemy as sa

from collector.core.database import Json
from collector.core.tables import Table, query_rows, render
from collector.models.studies import Arm, Dialogue, Study, StudyTurn
from collector.models.tasks import Task
from collector.models.workers import Submission, Worker
from collector.work.study.outcomes import COUNTED, ENDING, check_dialogues, dialogues_of, outcomes
from collector.work.study.results import results_of

_WHO = Dialogue.id.label("dialogue"), Worker.pseudonym.label("worker"), Arm.name.label("agent")
_USER, _TARGET = Task.content.label("user"), Task.content.label("target")  # read whole, to check it


def dialogues(study: Study) -> Table:
    """A row for each dialogue."""
    query = (
        dialogues_of(
            study,
            *(*_WHO, Dialogue.place, _USER, _TARGET),
            *(ENDING, Dialogue.actions.label("turns"), Dialogue.rank, Dialogue.picks),
            *(Dialogue.ratings, Dialogue.comment, Dialogue.started_at, Submission.consent_version),
        )
        .join(Task, Task.id == Dialogue.task_id)
        .join(Submission, Submission.id == Dialogue.submission_id)
    )
    found = outcomes(study).astype({"rank": "Int64"})
    scores = found[["ending", "counted", "success", "return", "rank"]].to_dict("index")

    def scored(row: Json) -> Json:
        score = scores.get(row["dialogue"], {})
        if score.get("ending") not in COUNTED:
            score = {"counted": False, "success": None, "return": None, "rank": score.get("rank")}
        return row | {str(name): figure for name, figure in score.items()}

    rows = (
        scored(row) | _pair(row) | {"rehearsal": study.campaign.rehearsal}
        for row in query_rows(query.order_by(Dialogue.id))
    )
    return Table(
        [*query.selected_columns.keys(), "counted", "success", "return", "rehearsal"], rows
    )


def _pair(row: Json) -> Json:
    return {"user": row["user"]["user"], "target": row["target"]["item"]}


def log(study: Study) -> Table:
    """A row for each turn: all that an off-policy estimate needs beside `dialogues`."""
    check_dialogues(study)
    turn = StudyTurn
    query = (
        dialogues_of(
            study,
            *(*_WHO, _USER, turn.number.label("turn"), turn.question, turn.requested, turn.text),
            *(turn.understood, turn.belief, turn.action, turn.probability),
            *(turn.policy_probability, turn.chances),
            sa.case((turn.reply == "", Dialogue.items)).label("list"),
            *(
                turn.offer,
                turn.fault,
                turn.sent_at,
                turn.seconds,
                turn.keystrokes,
                turn.pasted,
                turn.flags,
            ),
        )
        .join(Task, Task.id == Dialogue.task_id)
        .join(turn, turn.dialogue_id == Dialogue.id)
    )

    def with_ids(row: Json) -> Json:
        listed = row["offer"].get("items") if row["offer"] else row["list"]
        return row | {
            "user": row["user"]["user"],
            "list": listed and [each["id"] for each in listed],
        }

    rows = map(with_ids, query_rows(query.order_by(Dialogue.id, turn.number)))
    return Table(list(query.selected_columns.keys()), rows)


def results(study: Study) -> Table:
    """A row for each figure and each difference."""
    found = results_of(study)
    parts = [
        ({"agent": agent.name, "against": None, "with": whom}, measured)
        for agent in found.agents
        for whom, measured in (("people", agent.people), ("simulated", agent.simulated))
    ] + [
        ({"agent": pair.agent, "against": pair.against, "with": "people"}, dict(pair.differences))
        for pair in found.comparisons
    ]
    rows = (
        about | {"measure": name, "label": found.measures[name]} | asdict(figure)
        for about, measured in parts
        for name, figure in measured.items()
    )
    columns = "agent against with measure label mean low high p_value count"
    return Table(columns.split(), rows)


TABLES = {table.__name__: table for table in (dialogues, log, results)}


def export(study: Study, what: str, file_format: str) -> Iterator[str]:
    return render(lambda: TABLES[what](study), file_format)
