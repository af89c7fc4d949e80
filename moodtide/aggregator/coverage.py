"""Whether a period was collected, so that an outage reads as missing and never as a fall."""

from collections import deque
from collections.abc import Mapping
from datetime import date, timedelta
from statistics import median

from moodtide.records import Coverage, Unit

_TRAILING_DAYS = 28
_PARTIAL_BELOW = 0.25  # of the trailing median


def infer_days(posts_by_day: Mapping[date, int]) -> dict[date, Coverage]:
    """Files do not say when their collector ran, so judge each day by its volume."""
    days = {}
    trailing: deque[int] = deque(maxlen=_TRAILING_DAYS)
    for day in _span([day for day, posts in posts_by_day.items() if posts]):
        if not (posts := posts_by_day.get(day, 0)):
            days[day] = Coverage.MISSING
            continue
        is_thin = trailing and posts < _PARTIAL_BELOW * median(trailing)
        days[day] = Coverage.PARTIAL if is_thin else Coverage.COMPLETE
        trailing.append(posts)
    return days


def of_weeks(days: Mapping[date, Coverage]) -> dict[date, Coverage]:
    """A week is complete, or missing, only if all seven of its days are."""
    weeks = {}
    for monday in {Unit.WEEK.start_of(day) for day in days}:
        seen = {days.get(monday + timedelta(offset), Coverage.MISSING) for offset in range(7)}
        weeks[monday] = seen.pop() if len(seen) == 1 else Coverage.PARTIAL
    return weeks


def _span(days: list[date]) -> list[date]:
    if not days:
        return []
    first = min(days)
    return [first + timedelta(offset) for offset in range((max(days) - first).days + 1)]
