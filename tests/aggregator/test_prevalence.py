from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from moodtide.aggregator.coverage import infer_days, pool
from moodtide.aggregator.disclosure import publishable
from moodtide.aggregator.prevalence import rates_of, wilson_interval
from moodtide.records import Headcount, Unit

MONDAY = date(2024, 1, 1)


def test_small_counts_are_suppressed_and_the_rest_rounded_to_fives():
    assert list(map(publishable, [0, 1, 10, 11, 13, 998])) == [0, None, None, 10, 15, 1000]


@given(st.integers(0, 300), st.integers(0, 300))
def test_a_published_rate_tells_no_more_than_the_published_counts(positive, others):
    for rate in rates_of([Headcount("GB", positive + others, positive, 0)]):
        if rate.suppressed:
            assert (rate.positive_authors, rate.rate, rate.rate_low) == (None, None, None)
        elif rate.active_authors:
            assert rate.rate == round(rate.positive_authors / rate.active_authors, 5)
            assert rate.rate_low <= rate.rate <= rate.rate_high


@pytest.mark.parametrize(("positive", "total"), [(0, 20), (15, 200), (50, 50)])
def test_the_interval_is_wilsons(positive, total):
    expected = binomtest(positive, total).proportion_ci(method="wilson")
    assert wilson_interval(positive, total) == pytest.approx(expected, abs=1e-6)


def test_an_empty_day_is_missing_and_a_thin_one_partial():
    volumes = [100] * 7 + [24, 0, 25, 100, 100, 100, 100] + [0] * 7 + [100]
    days = infer_days({MONDAY + timedelta(n): posts for n, posts in enumerate(volumes)})
    assert [day.coverage for day in days.values()][6:10] == [
        "complete",
        "partial",
        "missing",
        "complete",
    ]
    weeks = [week.coverage for _, week in sorted(pool(days, Unit.WEEK).items())]
    assert weeks == ["complete", "partial", "missing", "partial"]
