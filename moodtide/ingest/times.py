"""A post's time, from the spellings that cannot be misread."""

import re
from datetime import UTC, datetime

_FIRST_POST_SECONDS = 1_136_073_600  # 2006-01-01: no platform that we read is older
_CLOCK_SKEW_SECONDS = 86_400  # covers a local time written without its zone
_EPOCH = re.compile(r"(\d{10})(?:\d{3})?(?:\.\d+)?")  # seconds or milliseconds


class UnusableTimeError(ValueError):
    """Its message is a reject's reason."""


def event_time(spelling: str, now: float) -> int:
    """Seconds since 1970. A time without a zone is UTC."""
    if not spelling:
        raise UnusableTimeError("no time (`created_at`)")
    if epoch := _EPOCH.fullmatch(spelling):
        seconds = int(epoch[1])
    else:
        try:
            parsed = datetime.fromisoformat(spelling.removesuffix(" UTC"))
        except ValueError:
            raise UnusableTimeError("time is not ISO 8601, as in 2024-03-01T09:30:00Z") from None
        seconds = int((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp())
    if not _FIRST_POST_SECONDS <= seconds <= now + _CLOCK_SKEW_SECONDS:
        raise UnusableTimeError("time is before 2006 or in the future")
    return seconds
