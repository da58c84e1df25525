"""Give each place a named state, its own size, pay and drafts, and each launch a quote."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

JSON = sa.JSON(none_as_null=True)
# Each new column that must have a value, and its first value in SQL.
FILLED: dict[str, dict[str, tuple[sa.types.TypeEngine[Any], str]]] = {
    "submission": {
        "state": (
            sa.String(32),
            "CASE outcome WHEN 'abandoned' THEN 'away' ELSE coalesce(outcome, 'working') END",
        ),
        "seconds_away": (sa.Double(), "0"),
        "size": (
            sa.Integer(),
            "coalesce((SELECT bundle_size FROM campaign WHERE id = campaign_id), 1)",
        ),
        "worked": (sa.Double(), "done"),
        "earned": (sa.Boolean(), "coalesce(outcome, '') IN ('complete', 'no-work', 'stopped')"),
        "draft_number": (sa.Integer(), "0"),
    },
    "launch": {"quote_cents": (sa.Integer(), "budget_cents")},  # which was what they confirmed
    "payment": {
        "full_pay_cents": (sa.Integer(), "pay_cents"),
        "full_bonus_cents": (sa.Integer(), "bonus_cents"),
    },
}


def upgrade() -> None:
    op.add_column("submission", sa.Column("drafts", JSON))
    op.add_column("payment", sa.Column("lapsed_at", sa.Double()))
    op.add_column("study_turn", sa.Column("step", sa.Integer()))
    for table, columns in FILLED.items():
        for name, (kind, first_value) in columns.items():
            op.add_column(table, sa.Column(name, kind))
            op.execute(f"UPDATE {table} SET {name} = {first_value}")
    _price_places()
    _move_work_in_hand()
    for table, columns in FILLED.items():
        with op.batch_alter_table(table) as batch:
            for name in columns:
                batch.alter_column(name, nullable=False)
    op.drop_column("submission", "outcome")
    op.drop_column("lease", "draft")
    op.drop_column("lease", "draft_number")
    working = sa.text("state = 'working'")
    op.create_index(
        "ix_submission_working",
        "submission",
        ["campaign_id"],
        sqlite_where=working,
        postgresql_where=working,
    )


def _parsed(text: str | None) -> dict[str, Any]:
    """Nothing for a damaged value, which must not keep the other rows from being migrated."""
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError):
        return {}


def _price_places() -> None:
    """A link's payment now holds its own money, where it took up one of the launch's places."""
    connection = op.get_bind()
    launches = sa.text("SELECT id, recruiter, CAST(stored_terms AS TEXT) FROM launch")
    for launch, recruiter, stored in connection.execute(launches).all():
        if not {"pay_cents", "bonus_cents"} <= (terms := _parsed(stored)).keys():
            continue
        given = {"launch": launch, "pay": terms["pay_cents"], "bonus": terms["bonus_cents"]}
        own = "launch_id = :launch"
        statements = [
            f"UPDATE payment SET full_pay_cents = :pay, full_bonus_cents = :bonus WHERE {own}"
        ]
        if recruiter == "link":
            own += " AND state IN ('working', 'owed')"
            statements += [
                f"UPDATE payment SET held_cents = full_pay_cents + full_bonus_cents WHERE {own}",
                f"UPDATE launch SET places = places - (SELECT count(*) FROM payment WHERE {own})"
                " WHERE id = :launch",
            ]
        for statement in statements:
            connection.execute(sa.text(statement), given)


def _move_work_in_hand() -> None:
    """What a held lease has: its draft, the part of it that is done, or all but a questionnaire."""
    connection = op.get_bind()
    held = sa.text(
        """
        SELECT lease.id, lease.submission_id, CAST(draft AS TEXT) AS draft, lease.draft_number,
            CAST(content AS TEXT) AS content, stage,
            EXISTS (SELECT 1 FROM study_turn WHERE dialogue_id = dialogue.id) AS opened,
            (SELECT count(*) FROM sentence
             WHERE task_id = task.id AND submission_id = lease.submission_id) AS written
        FROM lease JOIN task ON task.id = lease.task_id
        LEFT JOIN dialogue ON dialogue.lease_id = lease.id
        WHERE lease.state = 'held'
        """
    )
    change = sa.text(
        "UPDATE submission SET drafts = :drafts, draft_number = :number,"
        " worked = worked + :part, done = done + :done WHERE id = :id"
    ).bindparams(sa.bindparam("drafts", type_=JSON))
    for lease in connection.execute(held).all():
        ended = lease.stage in ("found", "missed", "left")
        turns, draft = _parsed(lease.content).get("turns"), _parsed(lease.draft)
        part = lease.written / len(turns) if turns else 1 if ended else 0.5 * lease.opened
        drafts = {draft.get("step", ""): draft} if draft else None
        given = {"drafts": drafts, "number": lease.draft_number, "part": part, "done": int(ended)}
        connection.execute(change, given | {"id": lease.submission_id})
        if ended:
            connection.execute(
                sa.text("UPDATE lease SET state = 'done' WHERE id = :id"), {"id": lease.id}
            )
    op.execute(
        "UPDATE submission SET state = 'complete', earned = true, finished_at = seen_at"
        " WHERE state = 'working' AND done >= size"
    )
