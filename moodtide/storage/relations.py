"""Read the public views, with the same Python types from either database."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from moodtide.records import Unit
from moodtide.storage.tables import UtcTime, episodes, frames

Row = dict[str, Any]

_PREVALENCE = {Unit.DAY: "prevalence_daily", Unit.WEEK: "prevalence_weekly"}


def alerts(connection: sa.Connection, **equal: object) -> list[Row]:
    times = dict.fromkeys(("raised_at", "onset", "created_at", "updated_at"), UtcTime)
    return _read(connection, "alerts", times, equal, order=("raised_at", "author", "syndrome"))


def cases(connection: sa.Connection, **equal: object) -> list[Row]:
    times = dict.fromkeys(("opened_at", "last_positive_at"), UtcTime)
    return _read(connection, "cases", times, equal, order=("opened_at", "author", "syndrome"))


def prevalence(
    connection: sa.Connection, unit: Unit, since: date | None, until: date | None, **equal: object
) -> list[Row]:
    start = sa.column(unit, sa.Date)
    within = start.between(unit.start_of(since or date.min), until or date.max)
    kinds = {unit.value: sa.Date, "suppressed": sa.Boolean}
    order = "frame", unit, "region", "syndrome"
    return _read(connection, _PREVALENCE[unit], kinds, equal, order, within)


def ledger(connection: sa.Connection, *by: str) -> list[Row]:
    """The counts, summed over all but the columns in `by`."""
    columns = [sa.column(name, sa.Text) for name in by]
    total = sa.cast(sa.func.sum(sa.column("count")), sa.BigInteger).label("count")
    query = sa.select(*columns, total).select_from(sa.table("ingest_ledger")).group_by(*columns)
    return [row._asdict() for row in connection.execute(query.order_by(total.desc(), *columns))]


def health(connection: sa.Connection) -> list[Row]:
    return _read(connection, "pipeline_health", {"seen_at": UtcTime}, {}, order=("component",))


def job_runs(connection: sa.Connection) -> list[Row]:
    times = dict.fromkeys(("started_at", "finished_at"), UtcTime)
    return _read(connection, "job_runs", times, {}, order=("run_id",))


def coverage(connection: sa.Connection, since: date = date.min, **equal: object) -> list[Row]:
    recent = sa.column("day", sa.Date) >= since
    return _read(connection, "coverage", {"day": sa.Date}, equal, ("frame", "day"), recent)


def standing_alert_ids(connection: sa.Connection) -> set[int]:
    return set(connection.scalars(sa.select(episodes.c.alert_id).where(episodes.c.standing)))


def frame_names(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(frames.c.name).order_by(frames.c.name)))


def _read(
    connection: sa.Connection,
    view: str,
    kinds: dict[str, Any],
    equal: dict[str, object],
    order: tuple[str, ...],
    *conditions: sa.ColumnElement[bool],
) -> list[Row]:
    """`kinds` types the columns that SQLite cannot. A None in `equal` matches every row."""
    names = [column["name"] for column in sa.inspect(connection).get_columns(view)]
    relation = sa.table(view, *(sa.column(name, kinds.get(name)) for name in names))
    wanted = {name: value for name, value in equal.items() if value is not None}
    query = relation.select().filter_by(**wanted).where(*conditions).order_by(*order)
    return [row._asdict() for row in connection.execute(query)]
