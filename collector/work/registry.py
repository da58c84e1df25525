"""The kinds of work by name. `kinds.py` registers those that Facetalk has."""

import sqlalchemy as sa

from collector.core.damage.cells import allow_name, allow_shape
from collector.models.campaigns import Campaign
from collector.work.base import WorkKind

KINDS: dict[str, WorkKind] = {}


def register(kind: WorkKind) -> WorkKind:
    """Call it before the app is created."""
    KINDS[kind.name] = kind
    allow_name("campaign.kind", kind.name)
    for column, shape in kind.shapes.items():
        allow_shape(column, shape)
    return kind


def kind_of(campaign: Campaign) -> WorkKind:
    return KINDS[campaign.kind]


def listed_in(section: str) -> sa.Select[Campaign]:
    """The campaigns of a section of the dashboard, the newest first.

    One of an unknown kind is among them, so that it is read, and named as damaged.
    """
    others = [name for name, kind in KINDS.items() if kind.section != section]
    return sa.select(Campaign).where(Campaign.kind.not_in(others)).order_by(Campaign.id.desc())
