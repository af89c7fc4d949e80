"""Signals, and the evidence from which their words are drawn."""

from collections.abc import Callable, Iterable
from datetime import date, datetime

import polars as pl
import sqlalchemy as sa

from moodtide.periods import day_number, midnight, moment
from moodtide.records import ALL_REGIONS, Signal
from moodtide.storage import outbox
from moodtide.storage.bulk import read_rows
from moodtide.storage.episodes import take_sequence_numbers
from moodtide.storage.tables import evidence, posts, sightings, signal_runs

_TEXTS_MAX = 50_000


def replace_signals(
    connection: sa.Connection,
    frame_id: int,
    found: Iterable[Signal],
    words_of: Callable[[Signal], str],
    now: datetime,
) -> None:
    """A signal that stands as it was keeps its words, which outlive the text that gave them."""
    theirs = signal_runs.select().filter_by(frame_id=frame_id)
    before = {(row.region, row.syndrome, row.first_day): row for row in connection.execute(theirs)}
    rows = []
    for signal in found:
        old = before.get(signal[:3])
        words = (
            old.words if old and old.last_day == signal.last_day and old.words else words_of(signal)
        )
        created_at = old.created_at if old else now
        if not old and outbox.is_news(moment(midnight(signal.last_day)), now):
            (seq,) = take_sequence_numbers(connection, 1)
            summary = f"{signal.syndrome} signal in {signal.region} since {signal.first_day}"
            outbox.add(connection, [(seq, None, summary)], now)
        rows.append(
            signal._asdict() | {"frame_id": frame_id, "words": words, "created_at": created_at}
        )
    connection.execute(signal_runs.delete().filter_by(frame_id=frame_id))
    if rows:
        connection.execute(signal_runs.insert(), rows)


def texts(
    connection: sa.Connection, frame_id: int, signal: Signal, first_day: date, last_day: date
) -> pl.DataFrame:
    """The `author` and `text` of the evidence for a signal's region and syndrome, on some days."""
    query = (
        sa.select(evidence.c.author, evidence.c.text)
        .select_from(sightings)
        .join(
            evidence,
            sa.and_(*(evidence.c[name] == sightings.c[name] for name in ("author", "key"))),
        )
        .join(posts, sa.and_(*(posts.c[name] == sightings.c[name] for name in ("author", "key"))))
        .where(
            sightings.c.frame_id == frame_id,
            sightings.c.day.between(day_number(first_day), day_number(last_day)),
            posts.c[signal.syndrome],
        )
    )
    if signal.region != ALL_REGIONS:
        query = query.where(
            posts.c.region == signal.region
            if "-" in signal.region
            else posts.c.region.startswith(signal.region)
        )
    return read_rows(connection, query.limit(_TEXTS_MAX))
