"""Rows of a CSV file, with their line numbers, surviving a broken row."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice

from moodtide.errors import MoodtideError
from moodtide.ingest.entries import Reject
from moodtide.ingest.plain_posts import field_name

_SEPARATORS = ",;\t|"
_TITLE_LINES_MAX = 20  # how far down a header may stand


def read_rows(
    lines: Iterator[str], text_names: Collection[str]
) -> Iterator[tuple[int, dict[str, str]] | Reject]:
    """Yield (line, row) below the first line that has a column with one of `text_names`."""
    line, separator, header = _find_header(lines, text_names)
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=separator, strict=True)
    while True:
        line += len(feed.taken)
        feed.taken.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            # A quote left open swallows the rows after it. They get a second reading.
            feed.put_back_all_but_first()
            yield Reject(f"broken CSV row: {error}", line)
            continue
        if cells is None:
            return
        content = "".join(cells)
        if not content.strip() and not feed.taken[0].startswith('"'):
            continue
        if "".join(cells[len(header) :]).strip():
            yield Reject("more cells than the header has", line)
        elif not _is_unicode(content):
            yield Reject("not UTF-8 text", line)
        else:
            cells += [""] * (len(header) - len(cells))
            yield line, dict(zip(header, cells, strict=False))


def _find_header(lines: Iterator[str], text_names: Collection[str]) -> tuple[int, str, list[str]]:
    """Return the number of the first line below the header, the separator and the names."""
    for number, line in enumerate(islice(lines, _TITLE_LINES_MAX), start=1):
        if "\0" in line:
            raise MoodtideError("not UTF-8 text; save it as UTF-8 CSV or JSON Lines")
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
            names = [field_name(cell) for cell in cells]
            if not set(text_names).isdisjoint(names):
                return number + 1, separator, names
    raise MoodtideError(f"found no header with a `{next(iter(text_names))}` column")


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


class _Feed:
    """Lines for the CSV reader, remembering those that make up the current row."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self.taken: list[str] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines))
        return self.taken[-1]

    def put_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
