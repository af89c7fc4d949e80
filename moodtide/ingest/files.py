"""Open a file of posts, tell its format, and stream its entries."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from moodtide.errors import MoodtideError
from moodtide.ingest import delimited, plain_posts, x_posts
from moodtide.ingest.entries import Entry, Reject

STDIN = Path("-")
LINE_CHARACTERS_MAX = 32_000_000  # ten times a full page of 500 posts with every expansion
_GZIP_MAGIC = b"\x1f\x8b"
_LINES_TO_TELL_FORMAT = 5

OnBytes = Callable[[int], object]


def size_of(path: Path) -> int:
    """The bytes to read (0 for a pipe), or an error if there is no such file."""
    if path == STDIN:
        return 0
    if path.is_dir():
        raise MoodtideError(f"{path}: is a folder; name the files in it, as in {path / '*'}")
    if not path.exists():
        raise MoodtideError(f"{path}: no such file")
    return path.stat().st_size


def read_entries(path: Path, on_bytes: OnBytes | None = None) -> Iterator[Entry]:
    """Yield one entry for each record, in order."""
    with open_lines(path, on_bytes) as lines:
        is_json, lines = _tell_format(path, lines)
        yield from _json_entries(lines) if is_json else _csv_entries(lines)


def read_field(path: Path, name: str) -> Iterator[str]:
    """One field of each record of a JSON Lines or CSV file, or "" where a record lacks it."""
    with open_lines(path) as lines:
        is_json, lines = _tell_format(path, lines)
        for row in _json_records(lines) if is_json else delimited.read_rows(lines, [name]):
            if isinstance(row, Reject):
                raise MoodtideError(f"line {row.line}: {row.reason}")
            record = row[1].get("author") if name not in row[1] else row[1]
            yield str(record.get(name) or "") if isinstance(record, dict) else ""


def _tell_format(path: Path, lines: Iterator[str]) -> tuple[bool, Iterator[str]]:
    """Whether it is JSON Lines, and all its lines again."""
    head = list(islice(lines, _LINES_TO_TELL_FORMAT))
    is_blank = len(head) < _LINES_TO_TELL_FORMAT and not "".join(head).strip()
    is_json = bool({".jsonl", ".ndjson", ".json"} & set(path.suffixes)) or (
        ".csv" not in path.suffixes and any(line.lstrip().startswith("{") for line in head)
    )
    return is_json or is_blank, chain(head, lines)


def require_readable(path: Path, readable: int, first_reject: Reject | None) -> None:
    """A bad record is only counted, but a file with nothing else is an error."""
    if first_reject and not readable:
        raise MoodtideError(
            f"{path}: no readable post (line {first_reject.line}: {first_reject.reason})"
        )


@contextmanager
def open_lines(path: Path, on_bytes: OnBytes | None = None) -> Iterator[Iterator[str]]:
    """The lines of a file, gzipped or not. Any failure to read it is an error that names it."""
    size_of(path)
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            stream = io.BufferedReader(_Metered(raw, on_bytes), 1 << 16)
            is_gzip = stream.peek(2).startswith(_GZIP_MAGIC)
            # Undecodable bytes pass through, so that they cost one record and not the file.
            text = io.TextIOWrapper(
                gzip.GzipFile(fileobj=stream) if is_gzip else stream,
                encoding="utf-8-sig",
                errors="surrogateescape",
            )
            yield _bounded_lines(text)
    except (OSError, EOFError, zlib.error, MoodtideError) as error:
        raise MoodtideError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _bounded_lines(text: io.TextIOBase) -> Iterator[str]:
    while line := text.readline(LINE_CHARACTERS_MAX):
        if len(line) == LINE_CHARACTERS_MAX:
            raise MoodtideError(f"a line is longer than {LINE_CHARACTERS_MAX:,} characters")
        yield line


def _json_records(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]] | Reject]:
    decode = msgspec.json.Decoder(dict).decode
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        try:
            yield number, decode(line)
        except UnicodeError:
            yield Reject("not UTF-8 text", number)
        except (msgspec.DecodeError, RecursionError):
            yield Reject("not one whole JSON object", number)


def _json_entries(lines: Iterable[str]) -> Iterator[Entry]:
    for row in _json_records(lines):
        if isinstance(row, Reject):
            yield row
        elif x_posts.is_post(row[1]):
            yield x_posts.read_post(row[1], row[0])
        elif x_posts.is_page(row[1]):
            yield from x_posts.read_page(row[1], row[0])
        else:
            yield plain_posts.read_post(row[1], row[0])


def _csv_entries(lines: Iterator[str]) -> Iterator[Entry]:
    for row in delimited.read_rows(lines, plain_posts.FIELD_NAMES["text"]):
        yield row if isinstance(row, Reject) else plain_posts.read_post(row[1], line=row[0])


class _Metered(io.RawIOBase):
    """Reports bytes as they are read, which drives the progress bar."""

    def __init__(self, source: Any, on_bytes: OnBytes | None) -> None:
        self._source = source
        self._on_bytes = on_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: object) -> int:
        count: int = self._source.readinto(buffer)
        if self._on_bytes:
            self._on_bytes(count)
        return count
