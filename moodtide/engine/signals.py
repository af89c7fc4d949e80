"""The detection job."""

from datetime import date, timedelta

import polars as pl
import sqlalchemy as sa

from moodtide.aggregator import regions
from moodtide.aggregator.signals import find_signals, rising_words
from moodtide.engine.runtime import Runtime
from moodtide.periods import Span, Unit, midnight
from moodtide.records import Signal, Syndrome
from moodtide.storage import author_days, catalogue, prevalence, signals

_WORDS_BASELINE = timedelta(days=28)
_WORDS_AUTHORS_MAX = 2_000
_DAY = timedelta(days=1)


def detect_signals(runtime: Runtime) -> str:
    """Judge each frame's whole history again, so that the order of arrival does not matter."""
    with runtime.database.reading() as connection:
        frame_ids = list(catalogue.frames_by_id(connection))
    return f"{sum(_detect_in(runtime, frame_id) for frame_id in frame_ids)} signals"


def _detect_in(runtime: Runtime, frame_id: int) -> int:
    with runtime.database.reading() as connection:
        counts = prevalence.read_headcounts(connection, frame_id, Unit.DAY)
        days = prevalence.complete_days(connection, frame_id)
    found = list(find_signals(counts, days, runtime.settings.events))
    with runtime.database.writing() as connection:
        words_of = _Words(connection, frame_id).of
        signals.replace_signals(connection, frame_id, found, words_of, runtime.now())
    return len(found)


class _Words:
    """What a sample of a signal's authors wrote, against those of the four weeks before."""

    def __init__(self, connection: sa.Connection, frame_id: int) -> None:
        self._connection, self._frame_id = connection, frame_id
        self._positive_on: dict[date, pl.DataFrame] = {}

    def of(self, signal: Signal) -> str:
        during = self._texts(signal, signal.first_day, signal.last_day + _DAY)
        before = self._texts(signal, signal.first_day - _WORDS_BASELINE, signal.first_day)
        return " ".join(rising_words(during, before))

    def _texts(self, signal: Signal, start: date, end: date) -> pl.DataFrame:
        days = [start + timedelta(n) for n in range((end - start).days)]
        unread = set(days) - self._positive_on.keys()
        for day, authors in author_days.saved(self._connection, self._frame_id, unread).items():
            self._positive_on[day] = authors.filter(pl.any_horizontal(*Syndrome))
        is_theirs = pl.col(signal.syndrome) & regions.is_within(signal.region)
        theirs = {
            author
            for day in self._positive_on.keys() & days
            for author in self._positive_on[day].filter(is_theirs)["author"].to_list()
        }
        sample = sorted(theirs)[:_WORDS_AUTHORS_MAX]  # pseudonyms are in no order
        span = Span(midnight(start), midnight(end))
        return signals.texts(self._connection, self._frame_id, sample, signal.syndrome, span)
