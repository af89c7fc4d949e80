"""The geometry of the charts, in percentages. templates/charts.html draws it as inline SVG.

A charting library would need scripts or inline styles, which the content security policy and a
report read in an email client both refuse.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import groupby

from moodtide.periods import Coverage, Unit
from moodtide.records import Row

_X_TICKS = 4
_PERIOD_DAYS = {Unit.DAY: 1, Unit.WEEK: 7, Unit.MONTH: 31}


@dataclass
class Chart:
    """Time runs from `first` to `last`, in days as `date.toordinal` counts them."""

    title: str
    first: float
    last: float
    top: float
    as_percent: bool = True
    lines: list[str] = field(default_factory=list)
    bands: list[str] = field(default_factory=list)
    dots: list[tuple[float, float, str, str]] = field(default_factory=list)  # x, y, kind, label
    spans: list[tuple[float, float, str]] = field(default_factory=list)  # x, width, kind
    bars: list[tuple[float, float, float, str]] = field(default_factory=list)  # x, width, y, label
    marks: list[tuple[float, str, str]] = field(default_factory=list)  # x, kind, label
    rules: list[tuple[float, str]] = field(default_factory=list)  # y, kind
    x_labels: list[tuple[float, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Round the top up, so that half of it is a round number too."""
        top = max(self.top, 0.01 if self.as_percent else 2)
        scale = 10 ** math.floor(math.log10(top))
        self.top = next(step * scale for step in (1, 2, 4, 6, 8, 10) if step * scale >= top - 1e-9)

    def x(self, day: float) -> float:
        return round(100 * (day - self.first) / max(self.last - self.first, 1e-9), 2)

    def y(self, value: float) -> float:
        return round(100 - 100 * min(value / self.top, 1), 2)

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        values = 0, self.top / 2, self.top
        return [(self.y(v), f"{100 * v:g}%" if self.as_percent else f"{v:g}") for v in values]

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        if self.x_labels:
            return self.x_labels
        days = [date.fromordinal(n) for n in range(math.ceil(self.first), math.ceil(self.last))]
        firsts = [day for day in days if day.day == 1]
        marked = firsts if len(firsts) >= _X_TICKS else days
        every = max(1, -(-len(marked) // _X_TICKS))
        return [
            (self.x(day.toordinal()), f"{day:%b %Y}" if marked is firsts else f"{day.day} {day:%b}")
            for day in marked[(every - 1) // 2 :: every]
            if self.x(day.toordinal()) < 93  # or its label would run off the edge
        ]

    def add_line(self, points: Sequence[tuple[float, float]]) -> None:
        self.lines.append(self._path(points))

    def add_band(self, points: Sequence[tuple[float, float, float]]) -> None:
        edge = [(day, high) for day, _, high in points] + [
            (day, low) for day, low, _ in points[::-1]
        ]
        self.bands.append(self._path(edge))

    def add_span(self, first: float, last: float, kind: str) -> None:
        self.spans.append((self.x(first), round(self.x(last) - self.x(first), 2), kind))

    def add_bar(self, first: float, last: float, value: float, label: str) -> None:
        width = self.x(last) - self.x(first)
        self.bars.append(
            (round(self.x(first) + width / 10, 2), round(0.8 * width, 2), self.y(value), label)
        )

    def _path(self, points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{self.x(day)},{self.y(value)}" for day, value in points)


def trend(
    title: str, rates: Sequence[Row], unit: Unit, signals: Sequence[Row] = ()
) -> Chart | None:
    """The line breaks wherever there is no figure, so a gap never looks like a fall."""
    if not rates:
        return None
    length = _PERIOD_DAYS[unit]
    end = rates[-1][unit] + timedelta(length)
    whole = [r for r in rates if r["coverage"] == Coverage.COMPLETE and r["rate"] is not None]
    # Every rate fits. A partial period's interval can be too wide to be worth the room.
    top = max([r["rate_high"] or 0 for r in whole or rates] + [r["rate"] or 0 for r in rates])
    chart = Chart(title, rates[0][unit].toordinal(), end.toordinal(), top)
    for rate in rates:
        start = rate[unit].toordinal()
        if rate["coverage"] != Coverage.COMPLETE or rate["suppressed"]:
            kind = "suppressed" if rate["coverage"] == Coverage.COMPLETE else rate["coverage"]
            chart.add_span(start, start + length, kind)
        if rate["series_break"]:
            chart.marks.append((chart.x(start), "break", f"The {rate['series_break']} changed"))
    for has_figure, group in groupby(rates, lambda rate: rate["rate"] is not None):
        run = [(rate[unit].toordinal() + length / 2, rate) for rate in group]
        if has_figure:
            chart.add_band([(day, rate["rate_low"], rate["rate_high"]) for day, rate in run])
            chart.add_line([(day, rate["rate"]) for day, rate in run])
            kind = "point" if len(rates) <= 60 or len(run) == 1 else "unseen"
            chart.dots += [
                (chart.x(day), chart.y(rate["rate"]), kind, f"{rate[unit]}: {rate['rate']:.1%}")
                for day, rate in run
            ]
    chart.marks += [
        (
            chart.x(signal["first_day"].toordinal() + 0.5),
            "signal",
            f"Signal from {signal['first_day']}",
        )
        for signal in signals
        if rates[0][unit] <= signal["first_day"] < end
    ]
    return chart


def weekly_line(title: str, points: Sequence[tuple[date, float]]) -> Chart | None:
    if not points:
        return None
    days = [(week.toordinal() + 3.5, value) for week, value in points]
    chart = Chart(title, days[0][0] - 3.5, days[-1][0] + 3.5, max(value for _, value in days))
    chart.add_line(days)
    chart.dots += [(chart.x(day), chart.y(value), "point", f"{value:.1%}") for day, value in days]
    return chart
