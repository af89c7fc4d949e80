"""What a reader yields: a post as its source gave it, or the reason that there is none."""

import msgspec

from moodtide.records import Source


class RawPost(msgspec.Struct, gc=False, kw_only=True):
    """A post that still carries real ids and a profile. It never leaves the edge."""

    source: Source
    text: str
    id: str = ""
    author: str = ""
    time: str = ""
    language: str = ""
    repost: bool = False
    bio: str = ""
    client: str = ""
    followers: int = 0
    location: str = ""  # the profile's, in the author's words
    geotag: str = ""
    country: str = ""  # the geotag's
    point: tuple[float, float] | None = None  # longitude and latitude
    line: int = 0


class Reject(msgspec.Struct, frozen=True):
    """An unreadable record. The reason is logged and stored, so it never quotes the record."""

    reason: str
    line: int = 0


Entry = RawPost | Reject
