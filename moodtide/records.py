"""The types that pass between the stages. docs/glossary.md defines the words."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntFlag, StrEnum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec

LABELS = ("normal", "depression", "anxiety")
# The labelling guide's codes. A symptom's place here is its stored bit: only append.
SYMPTOMS = {
    "m": "depressed_mood",
    "s": "disturbed_sleep",
    "f": "fatigue",
    "h": "loss_of_interest",
    "g": "guilt",
    "c": "poor_concentration",
    "p": "appetite_change",
    "x": "suicidal_thoughts",
    "w": "worry",
    "k": "panic_attack",
    "t": "diagnosis_or_treatment",
}
SYMPTOM_BITS = {name: 1 << place for place, name in enumerate(SYMPTOMS.values())}
ALL_REGIONS = "all"
EACH_REGION = "each"  # asks for every region's rows, and their totals
UNKNOWN_REGION = "unknown"
US_WEIGHTED = "US-weighted"
MEASURES = ("depression", "anxiety", *SYMPTOMS.values())  # what an author can be positive for
AUDIT_KEY_SUFFIX = "00"  # keys are uniform hexadecimal, so the audit sample is 1 post in 256
UNPLACED = 0  # the time of a post with no date or no author, which no rate or alert can use
SHARDS = 16  # an author's is the first hexadecimal digit of their pseudonym

PathLike = Path | str
Row = dict[str, Any]  # of a view, or of a command's output


class Source(StrEnum):
    """The platform that issued an id. Pseudonyms are namespaced by it."""

    X = "x"
    BLUESKY = "bluesky"
    MASTODON = "mastodon"
    FILE = "file"


class Syndrome(StrEnum):
    DEPRESSION = "depression"
    ANXIETY = "anxiety"


class Method(StrEnum):
    """How a collector gets its posts."""

    RECENT = "recent"
    ARCHIVE = "archive"
    COHORT = "cohort"
    STREAM = "stream"
    SAMPLE = "sample"
    BLUESKY = "bluesky"
    MASTODON = "mastodon"
    DEMO = "demo"

    @property
    def is_stream(self) -> bool:
        return self in (Method.STREAM, Method.SAMPLE, Method.DEMO)

    @property
    def is_x(self) -> bool:
        return self not in (Method.BLUESKY, Method.MASTODON, Method.DEMO)


class AlertStatus(StrEnum):
    OPEN = "open"
    REVIEWED = "reviewed"
    WITHDRAWN = "withdrawn"


class CaseStatus(StrEnum):
    OPEN = "open"
    REVIEWED = "reviewed"
    RELAPSED = "relapsed"
    QUIET = "quiet"


class Priority(StrEnum):
    """Of an alert, the most pressing first."""

    URGENT = "urgent"
    HIGH = "high"
    NORMAL = "normal"


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    NOT_OWN_STATE = "not_own_state"
    ORGANISATION = "organisation"  # or feed
    UNSURE = "unsure"


class Role(StrEnum):
    ANALYST = "analyst"
    OPERATOR = "operator"
    ADMIN = "admin"


class ErrorRates(msgspec.Struct, frozen=True):
    """Of one output, for single posts. The counts say how well each rate is known."""

    sensitivity: float
    specificity: float
    positives: float  # effective numbers of validation examples
    negatives: float


class Outcome(StrEnum):
    """What became of one input record."""

    STORED = "stored"
    DUPLICATE = "duplicate"
    REPOST = "repost"
    OTHER_LANGUAGE = "other_language"
    EMPTY = "empty"
    ERASED = "erased"
    REJECTED = "rejected"


Tally = Counter[tuple[Outcome, str]]
"""Records by outcome and reason. Only `rejected` has a reason; the others have ""."""


class Cue(IntFlag):
    """What is kept of a profile and of how a post was written. The bits are stored: only append."""

    BIO = auto()
    BIO_ORGANISATION = auto()
    BIO_PROFESSIONAL = auto()
    BIO_SELLING = auto()
    BIO_AUTOMATED = auto()
    BIO_TOPIC = auto()
    BIO_CONTACT = auto()
    BIO_FIRST_PERSON = auto()
    BIO_PRIVATE_LIFE = auto()
    BIO_DISCLOSES = auto()
    CLIENT_PHONE = auto()
    CLIENT_TOOL = auto()
    MANY_FOLLOWERS = auto()
    TEXT_LINK = auto()
    TEXT_MANY_TAGS = auto()
    TEXT_FIRST_PERSON = auto()
    TEXT_AUDIENCE = auto()
    TEXT_SELLING = auto()
    TEXT_REPLY = auto()


class Post(msgspec.Struct, frozen=True, gc=False):
    """A post as it leaves the edge: pseudonymised, redacted, its profile reduced to cues."""

    author: str
    key: str
    at: int  # event time, in seconds since 1970 UTC
    text: str
    cues: int = 0
    region: str = UNKNOWN_REGION
    edited: int = 0  # the time of this version, where an edit keeps the original's `at`


class Deletion(NamedTuple):
    """Of a post, whose author may be unknown; or, with no `key`, of all that an author wrote."""

    author: str = ""
    key: str = ""


@dataclass(frozen=True)
class Batch:
    """Posts that commit together, with the outcomes of the records that stopped at the edge."""

    frame: str
    posts: list[Post]
    tally: Tally = field(default_factory=Counter)
    id: str = field(default_factory=lambda: uuid4().hex)
    aggregate_only: bool = False  # keep no text, and escalate nobody
    deletions: list[Deletion] = field(default_factory=list)


class Observation(msgspec.Struct, frozen=True, gc=False):
    """What escalation knows of a stored post."""

    at: int
    key: str
    depression: bool
    anxiety: bool
    confidence: float  # the probability that the post is positive
    symptoms: int
    fingerprint: int
    cues: int
    personal: int
    region: str
    model: str
    false_positive_rate: float


@dataclass(frozen=True)
class Episode:
    """A stretch of one author's positive posts that met the escalation rule."""

    author: str
    syndrome: str
    onset: datetime
    raised_at: datetime
    last_positive_at: datetime
    last_positive_key: str
    reason: str
    priority: str
    region: str
    model: str


@dataclass(frozen=True)
class Alert:
    """The lasting identity of an episode, whose times may still be corrected."""

    id: int
    case_id: int
    episode: Episode
    standing: bool
    verdict: str | None = None


class Signal(NamedTuple):
    """One run of alarms in one frame's daily series. The figures are those of its peak."""

    region: str
    syndrome: str
    first_day: date
    last_day: date
    peak_day: date
    observed: int
    expected: int
    explained_by: str | None


@cache
def symptom_names(bits: int) -> tuple[str, ...]:
    return tuple(name for name, bit in SYMPTOM_BITS.items() if bits & bit)


def shard_of(author: str) -> int:
    return int(author[0], SHARDS)
