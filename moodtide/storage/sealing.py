"""A sealed week of an aggregate-only frame has its rates and nothing else."""

from datetime import date, datetime

import sqlalchemy as sa

from moodtide.periods import Unit, day_number
from moodtide.storage import author_days
from moodtide.storage.database import upsert
from moodtide.storage.tables import (
    awaited_batches,
    day_volumes,
    frames,
    posts,
    sealed_weeks,
    sightings,
)


def sealed_days(connection: sa.Connection, frame_id: int) -> set[date]:
    mondays = connection.scalars(sa.select(sealed_weeks.c.monday).filter_by(frame_id=frame_id))
    return {day for monday in mondays for day in Unit.WEEK.days_of(monday)}


def unsealed_weeks(connection: sa.Connection) -> set[date]:
    counted = sa.select(day_volumes.c.day).join(frames, frames.c.id == day_volumes.c.frame_id)
    days = connection.scalars(counted.where(frames.c.aggregate_only))
    sealed = connection.scalars(sa.select(sealed_weeks.c.monday))
    return {Unit.WEEK.start_of(day) for day in days} - set(sealed)


def is_awaited(connection: sa.Connection, monday: date, sent_since: datetime) -> bool:
    waiting = _in_week(awaited_batches, monday) & (awaited_batches.c.sent_at >= sent_since)
    return bool(connection.scalar(sa.select(sa.exists().where(waiting))))


def seal_week(connection: sa.Connection, monday: date) -> None:
    """Delete the week's posts from every aggregate-only frame. Their rates must be up to date."""
    ids = list(connection.scalars(sa.select(frames.c.id).where(frames.c.aggregate_only)))
    is_sealed = sightings.c.frame_id.in_(ids) & _in_week(sightings, monday)
    seen = sa.select(sightings.c.author, sightings.c.key).where(is_sealed)
    connection.execute(posts.delete().where(sa.tuple_(posts.c.author, posts.c.key).in_(seen)))
    connection.execute(sightings.delete().where(is_sealed))
    for id in ids:
        author_days.discard(connection, id, Unit.WEEK.days_of(monday))
        seal = upsert(connection, sealed_weeks).values(frame_id=id, monday=monday)
        connection.execute(seal.on_conflict_do_nothing())


def _in_week(table: sa.Table, monday: date) -> sa.ColumnElement[bool]:
    return table.c.day.between(day_number(monday), day_number(monday) + 6)
