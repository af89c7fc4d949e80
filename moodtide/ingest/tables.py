"""Small CSV files that an analyst brings: a series of counts, or a survey's waves."""

import math
from collections.abc import Callable, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any

import polars as pl

from moodtide.errors import MoodtideError
from moodtide.ingest.delimited import read_rows
from moodtide.ingest.entries import Reject
from moodtide.ingest.files import open_lines

_MISSING = {"", "na", "n/a", "nan", "null", "-"}


def read_counts(path: Path) -> pl.DataFrame:
    """`date`, `count` and, if the file has it, `total`, in order of date. Null is missing."""
    counts = _read(path, {"count": _amount, "date": _date}, optional={"total": _amount}).sort(
        "date"
    )
    if len(twice := counts.filter(pl.col("date").is_duplicated())):
        raise MoodtideError(f"{path}: {twice['date'][0]} has more than one row; give one series")
    if "total" in counts.columns and len(over := counts.filter(pl.col("count") > pl.col("total"))):
        raise MoodtideError(f"{path}: the count on {over['date'][0]} is more than its total")
    return counts


def read_survey(path: Path, **wanted: str | None) -> pl.DataFrame:
    """The waves whose `indicator` and `state` are those wanted, where the file has such columns."""
    columns = {"percent": _amount, "start_date": _date, "end_date": _date}
    waves = _read(path, columns, optional=dict.fromkeys(wanted, str.strip))
    for name in wanted.keys() & set(waves.columns):
        choices = waves[name].unique().sort().to_list()
        if len(choices) > 1 and wanted[name] not in choices:
            raise MoodtideError(f"{path}: choose --{name} from {'; '.join(choices)}")
        waves = waves.filter(pl.col(name) == (wanted[name] or choices[0]))
    return waves.drop_nulls("percent")


_Parsers = Mapping[str, Callable[[str], Any]]


def _read(path: Path, required: _Parsers, optional: _Parsers) -> pl.DataFrame:
    records = []
    with open_lines(path) as lines:
        for row in read_rows(lines, [next(iter(required))]):
            if isinstance(row, Reject):
                raise MoodtideError(f"line {row.line}: {row.reason}")
            line, cells = row
            if absent := required.keys() - cells.keys():
                raise MoodtideError(f"no `{min(absent)}` column")
            try:
                parsers = {**required, **optional}.items()
                records.append(
                    {name: parse(cells[name]) for name, parse in parsers if name in cells}
                )
            except ValueError as error:
                raise MoodtideError(f"line {line}: {error}") from None
        if not records:
            raise MoodtideError("no rows below the header")
    return pl.DataFrame(records, infer_schema_length=None)


def _date(spelling: str) -> date:
    try:
        return datetime.fromisoformat(spelling.strip()).date()
    except ValueError:
        raise ValueError(f"{spelling!r} is not a date like 2024-03-01") from None


def _amount(spelling: str) -> float | None:
    if spelling.strip().lower() in _MISSING:
        return None
    try:
        if 0 <= (amount := float(spelling)) < math.inf:
            return amount
    except ValueError:
        pass
    raise ValueError(f"{spelling!r} is not a number of zero or more, like 1234 or 12.5")
