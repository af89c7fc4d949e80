"""Posts as flat records with ordinary field names: CSV rows and plain JSON objects."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from moodtide.ingest.entries import Entry, RawPost, Reject
from moodtide.records import Source

# The names that each field goes by, best first.
FIELD_NAMES = {
    "text": ("text", "full_text", "tweet", "content"),
    "id": ("id", "post_id", "tweet_id", "status_id"),
    "author": ("author_id", "user_id", "author", "user", "username", "user_name", "screen_name"),
    "time": ("created_at", "timestamp", "datetime", "date", "time"),
    "language": ("lang", "language"),
    "bio": ("bio", "user_description"),
    "location": ("location", "user_location"),
}
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d(\.\d+)?[eE]\+\d+")


def field_name(heading: str) -> str:
    """`Created At` and `created_at` are one name."""
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


@lru_cache(maxsize=64)
def _headings_by_field(headings: tuple[str, ...]) -> dict[str, str]:
    present = {field_name(heading): heading for heading in headings}
    return {
        field: present[name]
        for field, names in FIELD_NAMES.items()
        for name in reversed(names)
        if name in present
    }


def read_post(record: Mapping[str, Any], line: int) -> Entry:
    headings = _headings_by_field(tuple(record))
    if "text" not in headings:
        return Reject("no text field", line)
    values = {}
    for field, heading in headings.items():
        value = record[heading]
        if isinstance(value, dict | list):
            return Reject(f"{field} is not a single value", line)
        values[field] = "" if value is None else str(value).strip()
    # A rounded id is shared by different posts or authors, so it is no id at all.
    for field in ("id", "author"):
        if _ROUNDED_BY_SPREADSHEET.fullmatch(values.get(field, "")):
            values[field] = ""
    return RawPost(
        source=Source.FILE,
        text=values["text"],
        id=values.get("id", ""),
        author=values.get("author", ""),
        time=values.get("time", ""),
        language=values.get("language", ""),
        repost=values["text"].startswith("RT @"),
        bio=values.get("bio", ""),
        location=values.get("location", ""),
        line=line,
    )
