"""The small numbers by which rows refer to frames and models."""

import sqlalchemy as sa
from msgspec import convert, to_builtins

from moodtide.errors import MoodtideError
from moodtide.records import ErrorRates
from moodtide.storage.database import upsert
from moodtide.storage.tables import frames, models


def frame_id(connection: sa.Connection, name: str, aggregate_only: bool) -> int:
    return _id_of(connection, frames.c.name, {"name": name, "aggregate_only": aggregate_only})


def frames_by_id(connection: sa.Connection) -> dict[int, str]:
    return {row.id: row.name for row in connection.execute(frames.select())}


def require_query(connection: sa.Connection, frame_id: int, query: str) -> None:
    """Rates from two different queries must never be pooled under one name."""
    this = frames.c.id == frame_id
    connection.execute(frames.update().where(this, frames.c.query.is_(None)).values(query=query))
    name, known = connection.execute(sa.select(frames.c.name, frames.c.query).where(this)).one()
    if known != query:
        raise MoodtideError(f"the query of frame {name} has changed: raise its `version`")


def model_id(connection: sa.Connection, version: str, **measured: object) -> int:
    return _id_of(connection, models.c.version, {"version": version, **to_builtins(measured)})


def error_rates(connection: sa.Connection) -> dict[int, tuple[str, dict[str, ErrorRates]]]:
    """Each model's version and error rates, by its id."""
    return {
        row.id: (row.version, convert(row.error_rates, dict[str, ErrorRates]))
        for row in connection.execute(models.select())
    }


def _id_of(connection: sa.Connection, name: sa.Column[str], row: dict[str, object]) -> int:
    find = sa.select(name.table.c.id).where(name == row[name.name])
    if (found := connection.scalar(find)) is None:
        connection.execute(upsert(connection, name.table).on_conflict_do_nothing(), row)
        found = connection.scalar(find)
    return int(found)
