"""Deletes drafts and rehearsals. Nothing else can be: real work and accounts of money stay."""

import sqlalchemy as sa

from collector.core.database import Base, db, lock
from collector.core.errors import Refused
from collector.models.campaigns import Campaign, CampaignState
from collector.models.jobs import ACTIVE, Job
from collector.models.workers import Submission, Worker
from collector.work.registry import kind_of


def why_not_editable(campaign: Campaign) -> str | None:
    if _is_launched(campaign):
        return "It has been launched, and its tasks and terms are fixed from then on."
    if kind_of(campaign).editor is None:
        return "Its kind of work has no form for that."
    return why_not_deletable(campaign)


def check_editable(campaign: Campaign) -> None:
    if reason := why_not_editable(campaign):
        raise Refused(f"This {kind_of(campaign).called} cannot be edited. {reason}")


def why_not_deletable(campaign: Campaign) -> str | None:
    at_work = sa.exists().where(Job.campaign_id == campaign.id, Job.state.in_(ACTIVE))
    if db.session.scalar(sa.select(at_work)):
        return "Scripted workers are at work in it. Wait for them, or cancel their job."
    if campaign.rehearsal:
        return None
    if _is_launched(campaign):
        return "It has been launched, so it is the record of people's work and of the money spent."
    visits = sa.exists().where(Submission.campaign_id.in_([part.id for part in campaign.parts]))
    if db.session.scalar(sa.select(visits)):
        return "It holds sentences that real workers wrote."
    return None


def delete(campaign: Campaign) -> None:
    _lock(campaign)
    if reason := why_not_deletable(campaign):
        raise Refused(f"This {kind_of(campaign).called} cannot be deleted. {reason}")
    _remove(campaign)


def clear_for_edit(campaign: Campaign) -> None:
    """Make way for the edited draft, which takes over the ids."""
    _lock(campaign)
    check_editable(campaign)
    _remove(campaign)


def _lock(campaign: Campaign) -> None:
    for part in campaign.parts:
        lock(part)  # as a launch does


def _is_launched(campaign: Campaign) -> bool:
    return any(part.state is not CampaignState.DRAFT for part in campaign.parts)


def _remove(campaign: Campaign) -> None:
    """Both parts, and every row that belongs to them."""
    doomed = _belonging_to([part.id for part in campaign.parts])
    for table, condition in reversed(doomed.items()):
        db.session.execute(table.delete().where(condition))
    for row in list(db.session):
        if isinstance(row, Base) and row.__table__ in doomed:
            db.session.expunge(row)
    if campaign.rehearsal:
        _forget_idle_workers()


def _belonging_to(campaign_ids: list[int]) -> dict[sa.Table, sa.ColumnElement[bool]]:
    """Which rows of each table lead to these campaigns by foreign keys. Parents come first."""
    campaigns = db.metadata.tables[Campaign.__tablename__]
    found: dict[sa.Table, sa.ColumnElement[bool]] = {campaigns: campaigns.c.id.in_(campaign_ids)}
    for table in db.metadata.sorted_tables:
        links = [
            key.parent.in_(sa.select(key.column).where(found[key.column.table]).correlate(None))
            for key in table.foreign_keys
            if key.column.table in found
        ]
        if links and table is not campaigns:
            found[table] = sa.or_(*links)
    return found


def _forget_idle_workers() -> None:
    """Their rows stay, or SQLite could give a real worker an id that an open page still names."""
    unused = [
        ~sa.exists().where(key.parent == Worker.id)
        for table in db.metadata.sorted_tables
        for key in table.foreign_keys
        if key.column.table is Worker.__table__
    ]
    named = Worker.rehearsal & (Worker.external_id != Worker.pseudonym)
    forgetting = sa.update(Worker).where(named, *unused).values(external_id=Worker.pseudonym)
    db.session.connection().execute(forgetting)
