"""Read the public views, with the same types from either database."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from moodtide.errors import MoodtideError
from moodtide.periods import Unit, midnight, moment
from moodtide.records import EACH_REGION, Row, Syndrome
from moodtide.storage.database import SQL
from moodtide.storage.tables import UtcTime, episodes, frames, metadata

VIEWS = sorted(path.stem for path in (SQL / "views").glob("*.sql"))
# SQLite does not know the type of a view's column. One name has one type, in any table or view.
_KINDS: dict[str, Any] = {
    column.name: column.type for table in metadata.tables.values() for column in table.columns
} | {
    **dict.fromkeys(("day", "week", "month"), sa.Date),
    **dict.fromkeys(("run_id", "episodes"), sa.BigInteger),
    **dict.fromkeys(("at", "opened_at"), UtcTime),
    "suppressed": sa.Boolean,
    "author": sa.Text,
}


def view(connection: sa.Connection, name: str) -> sa.TableClause:
    if name not in VIEWS:
        raise MoodtideError(f"no relation {name!r}: choose from {', '.join(VIEWS)}")
    names = connection.exec_driver_sql(f"SELECT * FROM {name} LIMIT 0").keys()
    return sa.table(name, *(sa.column(column, _KINDS.get(column, sa.Text)) for column in names))


def whole(connection: sa.Connection, name: str) -> sa.Select[*tuple[Any, ...]]:
    relation = view(connection, name)
    return relation.select().order_by(*list(relation.c)[:5])


def rows(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], **equal: object
) -> list[Row]:
    """A None in `equal` matches every row."""
    wanted = {name: value for name, value in equal.items() if value is not None}
    return [row._asdict() for row in connection.execute(query.filter_by(**wanted))]


def alerts(connection: sa.Connection, since: date | None = None, **equal: object) -> list[Row]:
    shown = view(connection, "alerts")
    query = shown.select().where(raised_since(shown, since))
    return rows(connection, query.order_by("raised_at", "author", "syndrome"), **equal)


def raised_since(alerts: sa.TableClause, day: date | None) -> sa.ColumnElement[bool]:
    return alerts.c.raised_at >= moment(midnight(day)) if day else sa.true()


def alerts_of_author(connection: sa.Connection, author: str) -> list[Row]:
    shown = view(connection, "alerts")
    theirs = shown.c.alert_id.in_(sa.select(episodes.c.alert_id).filter_by(author=author))
    return rows(connection, shown.select().where(theirs).order_by("raised_at", "syndrome"))


def cases(connection: sa.Connection, **equal: object) -> list[Row]:
    return _ordered(connection, "cases", ("opened_at", "author", "syndrome"), equal)


def signals(connection: sa.Connection, **equal: object) -> list[Row]:
    return _ordered(connection, "signals", ("first_day", "frame", "region", "syndrome"), equal)


def health(connection: sa.Connection) -> list[Row]:
    return _ordered(connection, "pipeline_health", ("component",), {})


def coverage(connection: sa.Connection, since: date = date.min, **equal: object) -> list[Row]:
    days = view(connection, "coverage")
    return rows(
        connection, days.select().where(days.c.day >= since).order_by("frame", "day"), **equal
    )


def prevalence(
    connection: sa.Connection,
    unit: Unit,
    *,
    symptoms: bool = False,
    since: date | None = None,
    until: date | None = None,
    as_of: date | None = None,
    region: str | None = None,
    **equal: object,
) -> list[Row]:
    """The columns of `prevalence_weekly` or `symptom_weekly`, for any unit, as known on any day."""
    history = view(connection, "prevalence_history").c
    names = {"start": unit.value, "measure": "symptom" if symptoms else "syndrome"}
    shown = [column.label(names.get(column.name, column.name)) for column in list(history)[1:-2]]
    is_syndrome = history.measure.in_(list(Syndrome))
    first = since and (since.replace(day=1) if unit is Unit.MONTH else unit.start_of(since))
    known = as_of or date.max - date.resolution
    query = sa.select(*shown).where(
        history.start.between(first or date.min, until or date.max),
        history.known_from <= known,
        history.known_until > known,
        ~is_syndrome if symptoms else is_syndrome,
    )
    found = rows(
        connection, query, unit=unit, region=None if region == EACH_REGION else region, **equal
    )
    # Sorted here, since the two databases collate text differently.
    return sorted(found, key=lambda r: (r["frame"], r[unit], r["region"], r[names["measure"]]))


def ledger(connection: sa.Connection, *by: str) -> list[Row]:
    """The counts, summed over all but the columns in `by`."""
    entries = view(connection, "ingest_ledger").c
    total = sa.cast(sa.func.sum(entries["count"]), sa.BigInteger).label("count")
    return rows(
        connection, sa.select(*entries[by], total).group_by(*by).order_by(total.desc(), *by)
    )


def standing_alert_ids(connection: sa.Connection) -> set[int]:
    return set(connection.scalars(sa.select(episodes.c.alert_id).where(episodes.c.standing)))


def covered_frames(connection: sa.Connection) -> list[str]:
    """Those with any rates. Unlike `frame_names`, an analyst's login may ask."""
    return sorted(connection.scalars(sa.select(view(connection, "coverage").c.frame).distinct()))


def frame_names(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(frames.c.name).order_by(frames.c.name)))


def _ordered(
    connection: sa.Connection, name: str, order: tuple[str, ...], equal: dict[str, object]
) -> list[Row]:
    return rows(connection, view(connection, name).select().order_by(*order), **equal)
