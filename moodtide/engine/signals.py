"""The detection job."""

from datetime import timedelta

from moodtide.aggregator.signals import find_signals, rising_words
from moodtide.engine.runtime import Runtime
from moodtide.periods import Unit
from moodtide.records import Signal
from moodtide.storage import catalogue, prevalence, signals

_WORDS_BASELINE = timedelta(days=28)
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

        def words_of(signal: Signal) -> str:
            first = signal.first_day
            during = signals.texts(connection, frame_id, signal, first, signal.last_day)
            before = signals.texts(
                connection, frame_id, signal, first - _WORDS_BASELINE, first - _DAY
            )
            return " ".join(rising_words(during, before))

        signals.replace_signals(connection, frame_id, found, words_of, runtime.now())
    return len(found)
