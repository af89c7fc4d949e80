"""A sealed week of an aggregate-only frame has its rates and nothing else."""

from datetime import date

import sqlalchemy as sa

from moodtide.periods import Unit, day_number
from moodtide.storage.database import upsert
from moodtide.storage.tables import awaited_batches, frames, posts, sealed_weeks, sightings


def sealed_days(connection: sa.Connection, frame_id: int) -> set[date]:
    mondays = connection.scalars(sa.select(sealed_weeks.c.monday).filter_by(frame_id=frame_id))
    return {day for monday in mondays for day in Unit.WEEK.days_of(monday)}


def is_awaited(connection: sa.Connection, monday: date) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(_in_week(awaited_batches, monday)))))


def seal_week(connection: sa.Connection, monday: date) -> None:
    """Delete the week's posts from every aggregate-only frame. Their rates must be up to date."""
    ids = list(connection.scalars(sa.select(frames.c.id).where(frames.c.aggregate_only)))
    is_sealed = sightings.c.frame_id.in_(ids) & _in_week(sightings, monday)
    seen = sa.select(sightings.c.author, sightings.c.key).where(is_sealed)
    connection.execute(posts.delete().where(sa.tuple_(posts.c.author, posts.c.key).in_(seen)))
    connection.execute(sightings.delete().where(is_sealed))
    for id in ids:
        seal = upsert(connection, sealed_weeks).values(frame_id=id, monday=monday)
        connection.execute(seal.on_conflict_do_nothing())


def _in_week(table: sa.Table, monday: date) -> sa.ColumnElement[bool]:
    return table.c.day.between(day_number(monday), day_number(monday) + 6)
