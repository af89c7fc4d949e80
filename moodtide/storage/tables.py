"""The tables. They are private: users read the views in sql/views, described in docs/sql.md."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    text,
)
from sqlalchemy.dialects import sqlite

from moodtide.records import MEASURES


class UtcTime(TypeDecorator[datetime]):
    """`timestamptz` in Postgres. In SQLite, text that compares with its `datetime('now')`."""

    impl = DateTime(timezone=True).with_variant(
        sqlite.DATETIME(truncate_microseconds=True),  # type: ignore[no-untyped-call]
        "sqlite",
    )
    cache_ok = True
    python_type = datetime

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)  # connections are set to UTC


class Pseudonym(TypeDecorator[str]):
    """Sixteen hexadecimal digits, stored as the signed 64-bit number that they spell."""

    impl = BigInteger
    cache_ok = True
    python_type = str

    def process_bind_param(self, value: str | None, dialect: Dialect) -> int | None:
        return None if value is None else int.from_bytes(bytes.fromhex(value), signed=True)

    def process_result_value(self, value: int | None, dialect: Dialect) -> str | None:
        return None if value is None else value.to_bytes(8, signed=True).hex()


Serial = BigInteger().with_variant(Integer(), "sqlite")

metadata = MetaData()


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


# One row. Holding its lock until commit is what puts `alerts.seq` in commit order.
installation = Table(
    "installation",
    metadata,
    _key("id", Integer),
    Column("key_fingerprint", Text),
    Column("name", Text),  # random; names the folder of this database's weekly keys
    _required("last_seq", BigInteger),
    Column("needs_scrub", Boolean),  # rows were erased since the file was last rewritten
)

frames = Table(
    "frames",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    _required("aggregate_only", Boolean),
    Column("query", Text),  # a collector's, which must not change under one name
    Column("matches_per_second", Double),  # by the last count, of a stretch up to `counted_until`
    Column("counted_until", BigInteger),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("version", Text, nullable=False, unique=True),
    _required("sensitivity", Double),
    _required("specificity", Double),
    _required("error_rates", JSON),  # by syndrome and symptom
)

# Filed by author, because escalation reads one author's history at a time.
posts = Table(
    "posts",
    metadata,
    _key("author", Pseudonym),
    _key("key", Pseudonym),
    _required("at", BigInteger),
    _required("revision", BigInteger),  # with `at`, decides which of two versions stands
    _required("confidence", Double),
    Column("fingerprint", BigInteger),  # of positive posts only
    _required("cues", Integer),
    _required("symptoms", Integer),
    _required("model_id", Integer),
    _required("personal", SmallInteger),
    _required("unfamiliar", SmallInteger),  # the percentage of its tokens that are not known words
    _required("depression", Boolean),
    _required("anxiety", Boolean),
    _required("region", Text),
    Index(
        "positive_posts",
        "author",
        "at",
        sqlite_where=text("fingerprint IS NOT NULL"),
        postgresql_where=text("fingerprint IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

# That a frame collected a post. Filed by day, because prevalence is rebuilt a period at a time.
sightings = Table(
    "sightings",
    metadata,
    _key("frame_id", Integer),
    _key("day", Integer),
    _key("author", Pseudonym),
    _key("key", Pseudonym),
    sqlite_with_rowid=False,
)

evidence = Table(
    "evidence",
    metadata,
    _key("author", Pseudonym),
    _key("key", Pseudonym),
    _required("text", Text),
    _required("arrived_at", BigInteger),
    Index("evidence_by_arrival", "arrived_at"),
)

# Escalation's state after a busy author's posts before `until`. It can always be worked out again.
courses = Table(
    "courses",
    metadata,
    _key("author", Pseudonym),
    _required("until", BigInteger),
    Column("state", LargeBinary),  # null once it is spoiled
)

# An operator's label for a post. It is for training, and changes no stored score.
corrections = Table(
    "corrections",
    metadata,
    _key("author", Pseudonym),
    _key("key", Pseudonym),
    _required("label", Text),
)

# Append-only, so that writers never wait for each other. The roll-up job empties it.
dirty_days = Table(
    "dirty_days", metadata, _required("frame_id", Integer), _required("day", Integer)
)

batches = Table("batches", metadata, _key("id", Text), _required("arrived_at", UtcTime))

# The pseudonyms of erased authors and posts.
tombstones = Table("tombstones", metadata, _key("pseudonym", Pseudonym), sqlite_with_rowid=False)

# Append-only too. The `ingest_ledger` view sums it.
ledger_entries = Table(
    "ledger_entries",
    metadata,
    _required("frame_id", Integer),
    _required("outcome", Text),
    _required("reason", Text),
    _required("count", BigInteger),
    _required("recorded_at", UtcTime),
    Index("ledger_by_time", "recorded_at"),
)

episodes = Table(
    "episodes",
    metadata,
    _key("alert_id", BigInteger),
    _required("case_id", BigInteger),
    _required("author", Pseudonym),
    _required("syndrome", Text),
    _required("onset", UtcTime),
    _required("raised_at", UtcTime),
    _required("last_positive_at", UtcTime),
    _required("last_positive_key", Pseudonym),
    _required("reason", Text),
    _required("priority", Text),
    _required("region", Text),
    _required("model", Text),
    _required("standing", Boolean),
    _required("quiet", Boolean),
    Column("verdict", Text),  # the latest
    Column("assignee", Text),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    _required("seq", BigInteger),
    Index("episodes_by_author", "author"),
    Index("episodes_by_case", "case_id"),
    Index("episodes_by_seq", "seq", unique=True),
)

day_volumes = Table(
    "day_volumes",
    metadata,
    _key("frame_id", Integer),
    _key("day", Date),
    _required("posts", BigInteger),
)

# A row for each of a day's authors, in Arrow's format. A week merges these and not its posts.
# Any that is missing is made again.
author_days = Table(
    "author_days",
    metadata,
    _key("frame_id", Integer),
    _key("day", Date),
    _required("authors", LargeBinary),
)

periods = Table(
    "periods",
    metadata,
    _key("frame_id", Integer),
    _key("unit", Text),
    _key("start", Date),
    _required("coverage", Text),
    Column("sampled_fraction", Double),
)

# Exact numbers of people, each in one region. Only the aggregator reads them.
headcounts = Table(
    "headcounts",
    metadata,
    _key("frame_id", Integer),
    _key("unit", Text),
    _key("start", Date),
    _key("region", Text),
    _required("first_model", Integer),
    _required("last_model", Integer),
    *(_required(name, BigInteger) for name in ("active", "posts", *MEASURES)),
    *(_required(name, Double) for name in ("confidence", "unfamiliar")),  # sums of authors' means
    sqlite_with_rowid=False,
)

# What is published. A revision on a later day closes the row and adds another.
rates = Table(
    "rates",
    metadata,
    _key("frame_id", Integer),
    _key("unit", Text),
    _key("start", Date),
    _key("known_until", Date),
    _key("region", Text),
    _key("measure", Text),
    _required("known_from", Date),
    Column("active_authors", BigInteger),
    Column("positive_authors", BigInteger),
    *(Column(name, Double) for name in ("rate", "rate_low", "rate_high")),
    *(Column(name, Double) for name in ("change", "change_low", "change_high")),
    *(Column(name, Double) for name in ("corrected", "corrected_low", "corrected_high")),
    Column("reliability", Text),
    Column("suppressed_because", Text),
    _required("coverage", Text),
    Column("series_break", Text),
    Column("model", Text),
    Index("rates_by_region", "region", "unit", "measure"),
    sqlite_with_rowid=False,
)

signal_runs = Table(
    "signal_runs",
    metadata,
    _key("frame_id", Integer),
    _key("region", Text),
    _key("syndrome", Text),
    _key("first_day", Date),
    _required("last_day", Date),
    _required("peak_day", Date),
    _required("observed", BigInteger),
    _required("expected", BigInteger),
    Column("explained_by", Text),
    _required("words", Text),
    _required("created_at", UtcTime),
)

# The time that a frame's collector accounts for. These are its cursor: the gaps are its work.
spans = Table(
    "spans",
    metadata,
    _key("frame_id", Integer),
    _key("start_at", BigInteger),
    _required("end_at", BigInteger),  # on the same day
    _required("sampled_seconds", Integer),
)

# Batches that the broker has acknowledged and no worker has committed.
awaited_batches = Table(
    "awaited_batches",
    metadata,
    _required("batch_id", Text),
    _required("sent_at", UtcTime),
    _required("frame_id", Integer),
    _required("day", Integer),
)

# Posts and counts read from a paid API, by the day that they were paid for.
spending = Table(
    "spending",
    metadata,
    _key("day", Date),
    _key("frame_id", Integer),
    _required("posts", BigInteger),
)

sealed_weeks = Table("sealed_weeks", metadata, _key("frame_id", Integer), _key("monday", Date))

job_entries = Table(
    "job_entries",
    metadata,
    Column("id", Serial, primary_key=True),
    _required("job", Text),
    _required("started_at", UtcTime),
    Column("finished_at", UtcTime),
    _required("status", Text),
    _required("detail", Text),
    Index("job_entries_by_job", "job", "started_at"),
)

heartbeats = Table(
    "heartbeats",
    metadata,
    _key("component", Text),
    _required("seen_at", UtcTime),
    Column("overdue_at", UtcTime),
    _required("healthy", Boolean),
    _required("detail", Text),
)

# Evidence read, and every change that a person makes.
audit_entries = Table(
    "audit_entries",
    metadata,
    Column("id", Serial, primary_key=True),
    _required("at", UtcTime),
    _required("actor", Text),
    _required("action", Text),
    Column("alert_id", BigInteger),
    Column("verdict", Text),
    _required("note", Text),
    Index("audit_by_alert", "alert_id"),
)

# The outbox. A notice commits with what it tells of, and `seq` is in commit order.
notices = Table(
    "notices",
    metadata,
    _key("seq", BigInteger),
    _required("created_at", UtcTime),
    Column("alert_id", BigInteger),
    _required("summary", Text),
)

# How far each destination has been told. Its URL holds a secret, so it goes by a hash.
notice_cursors = Table(
    "notice_cursors",
    metadata,
    _key("destination", Text),
    _required("seq", BigInteger),
    Column("sent_at", UtcTime),
)

users = Table(
    "users", metadata, _key("name", Text), _required("role", Text), Column("password_hash", Text)
)

# Sessions, one-time links and API tokens, each by the hash of its secret.
tokens = Table(
    "tokens",
    metadata,
    _key("hash", Text),
    _required("user_name", Text),
    _required("kind", Text),
    _required("expires_at", UtcTime),
)
