"""Runs work that failed on a damaged row again, as if that row were not there."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import ORMExecuteState, with_loader_criteria
from sqlalchemy.orm.interfaces import ORMOption

from collector.core.damage.finding import Damage, blame, damage_met, is_unexplained
from collector.core.database import Base, db

T = TypeVar("T")
_ACTIVE = "leaving out damage"


def leaving_out_damage(work: Callable[[], T]) -> T:
    """`work` must be safe to roll back and repeat. `damage_met` then names what it met.

    If it cannot do without those rows, the rows that refer to them are left out too.
    """
    session = db.session()
    if session.info.get(_ACTIVE):
        return work()
    left_out: list[Damage] = []
    criteria: list[ORMOption] = []
    widened = False

    def leave_out(execution: ORMExecuteState) -> None:
        if criteria and execution.is_select and not execution.is_column_load:
            execution.statement = execution.statement.options(*criteria)

    session.info[_ACTIVE] = True
    sa.event.listen(session, "do_orm_execute", leave_out)
    try:
        while True:
            try:
                return work()
            except Exception as error:
                if isinstance(error, sa.exc.DBAPIError) or not (left_out or is_unexplained(error)):
                    raise
                damaged = blame(error)
                if damage_met() == left_out:
                    if widened:
                        raise damaged from error
                    widened = True
                left_out = damage_met()
                criteria[:] = _criteria(left_out, widened)
    finally:
        sa.event.remove(session, "do_orm_execute", leave_out)
        del session.info[_ACTIVE]


def _criteria(found: list[Damage], widened: bool) -> Iterator[ORMOption]:
    keys: dict[str, list[Any]] = defaultdict(list)
    for damage in found:
        keys[damage.table].append(damage.key)
    for mapper in Base.registry.mappers:
        table = db.metadata.tables[mapper.class_.__tablename__]
        naming = [(column, table.name) for column in table.primary_key]
        if widened:
            naming += [(key.parent, key.column.table.name) for key in table.foreign_keys]
        for column, named in naming:
            if named in keys:
                own = getattr(mapper.class_, column.name)
                # Written into the statement, since there may be more than it can have parameters.
                sound = own.is_(None) | own.not_in(
                    sa.bindparam(None, keys[named], expanding=True, literal_execute=True)
                )
                yield with_loader_criteria(mapper.class_, sound, propagate_to_loaders=False)
