"""The one rule for publishing a count of authors."""

SUPPRESSED_UP_TO = 10
_ROUNDED_TO = 5


def publishable(count: int) -> int | None:
    """None for 1 to 10. The rest are rounded, so that subtraction gives no small count away."""
    if 0 < count <= SUPPRESSED_UP_TO:
        return None
    return _ROUNDED_TO * round(count / _ROUNDED_TO)
