"""Count authors in a period, and store its rates and coverage."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

import sqlalchemy as sa

from moodtide.records import Headcount, Period, Rate, Unit, day_number, day_of
from moodtide.storage.database import statement
from moodtide.storage.tables import (
    awaited_batches,
    batches,
    day_volumes,
    dirty_days,
    models,
    periods,
    rates,
    sightings,
)


def take_dirty_days(connection: sa.Connection) -> dict[int, set[date]]:
    """The days to rebuild, by frame. A mark made during the rebuild waits for the next one."""
    has_arrived = sa.exists().where(batches.c.id == awaited_batches.c.batch_id)
    days = defaultdict(set)
    for take in dirty_days.delete(), awaited_batches.delete().where(has_arrived):
        for mark in connection.execute(take.returning(*take.table.c["frame_id", "day"])):
            days[mark.frame_id].add(day_of(mark.day))
    return days


def count_authors(
    connection: sa.Connection, frame_id: int, unit: Unit, start: date
) -> tuple[list[Headcount], str]:
    """The headcount of each region, and the version of the model that scored the posts."""
    first = day_number(start)
    span = {"frame_id": frame_id, "first_day": first, "last_day": first + unit.days - 1}
    rows = connection.execute(statement("count_authors"), span).all()
    ids = {id for row in rows for id in (row.first_model, row.last_model)}
    versions = connection.scalars(sa.select(models.c.version).where(models.c.id.in_(ids)))
    return [Headcount(*row[:4]) for row in rows], " + ".join(sorted(versions))


def replace_rates(
    connection: sa.Connection,
    frame_id: int,
    unit: Unit,
    start: date,
    new: Iterable[Rate],
    model: str,
) -> None:
    period = {"frame_id": frame_id, "unit": unit, "start": start}
    connection.execute(rates.delete().filter_by(**period))
    connection.execute(rates.insert(), [period | vars(rate) | {"model": model} for rate in new])


def recount_posts(connection: sa.Connection, frame_id: int, days: set[date]) -> dict[date, int]:
    """Count the posts of `days` again, and return the volume of every day of the frame."""
    counted = sa.select(sa.func.count()).where(
        sightings.c.frame_id == frame_id, sightings.c.day == sa.bindparam("number")
    )
    rows = [{"date": day, "number": day_number(day)} for day in days]
    this_day = {"frame_id": frame_id, "day": sa.bindparam("date")}
    connection.execute(day_volumes.delete().filter_by(**this_day), rows)
    connection.execute(
        day_volumes.insert().values(posts=counted.scalar_subquery(), **this_day), rows
    )
    volumes = sa.select(day_volumes.c.day, day_volumes.c.posts).filter_by(frame_id=frame_id)
    return {row.day: row.posts for row in connection.execute(volumes)}


def replace_coverage(
    connection: sa.Connection, frame_id: int, unit: Unit, coverage: Mapping[date, Period]
) -> None:
    series = {"frame_id": frame_id, "unit": unit}
    stored = sa.select(periods.c.start, periods.c.coverage, periods.c.sampled_fraction)
    before = {(row[0], Period(*row[1:])) for row in connection.execute(stored.filter_by(**series))}
    if gone := [{"date": start} for start, _ in before - coverage.items()]:
        connection.execute(periods.delete().filter_by(**series, start=sa.bindparam("date")), gone)
    if new := [series | {"start": start} | p._asdict() for start, p in coverage.items() - before]:
        connection.execute(periods.insert(), new)
