"""From exact counts of distinct authors to the rates that are published."""

import math
from collections.abc import Iterator, Sequence

from moodtide.aggregator.disclosure import publishable
from moodtide.records import ALL_REGIONS, Headcount, Rate, Syndrome

_Z = 1.959964  # a 95% interval
_DECIMALS = 5


def rates_of(headcounts: Sequence[Headcount]) -> Iterator[Rate]:
    """One period's rates, in each region and in all. An author is counted in one region only."""
    everywhere = Headcount(
        ALL_REGIONS,
        active=sum(count.active for count in headcounts),
        depression=sum(count.depression for count in headcounts),
        anxiety=sum(count.anxiety for count in headcounts),
    )
    for count in everywhere, *headcounts:
        for syndrome in Syndrome:
            active, positive = publishable(count.active), publishable(getattr(count, syndrome))
            if active is None or positive is None:
                yield Rate(count.region, syndrome, active, None, suppressed=True)
            elif active == 0:
                yield Rate(count.region, syndrome, 0, 0)
            else:
                figures = positive / active, *wilson_interval(positive, active)
                rate, low, high = (round(figure, _DECIMALS) for figure in figures)
                yield Rate(count.region, syndrome, active, positive, rate, low, high)


def wilson_interval(positive: int, total: int) -> tuple[float, float]:
    """Wilson (1927). Unlike the normal interval, it holds near 0 and 1."""
    centre = positive + _Z**2 / 2
    spread = _Z * math.sqrt(positive * (total - positive) / total + _Z**2 / 4)
    return max((centre - spread) / (total + _Z**2), 0), min((centre + spread) / (total + _Z**2), 1)
