"""Write scored posts so that repeating a write, or reordering writes, changes nothing."""

from collections import Counter
from datetime import datetime

import polars as pl
import sqlalchemy as sa

from moodtide.periods import DAY_SECONDS, day_number
from moodtide.records import UNPLACED, Outcome, Tally
from moodtide.storage import tables
from moodtide.storage.bulk import insert_rows
from moodtide.storage.database import statement
from moodtide.storage.sealing import sealed_days

_IDENTITY = ["author", "key"]
_KNOWN = pl.Schema(
    {
        "author": pl.String(),
        "key": pl.String(),
        "stored_at": pl.Int64(),
        "stored_revision": pl.Int64(),
        "stored_model_id": pl.Int64(),
        "sighted": pl.Int8(),
    }
)


def store_posts(
    connection: sa.Connection, frame_id: int, scored: pl.DataFrame, now: datetime, rescore: bool
) -> tuple[Tally, set[str]]:
    """Return the posts' outcomes, and the authors whose episodes may have changed.

    `scored` has the columns of the posts table, and `text` where it is to be kept as evidence.
    Of several versions of a post, the one with the highest (at, revision) stands.
    With `rescore`, a post that another model scored is replaced too.
    """
    tally: Tally = Counter()
    sealed = [day_number(day) for day in sealed_days(connection, frame_id)]
    unsealed = scored.filter(~(pl.col("at") // DAY_SECONDS).is_in(sealed))
    tally[Outcome.REJECTED, "its week is sealed"] = len(scored) - len(unsealed)

    latest = unsealed.sort(*_IDENTITY, "at", "revision").unique(
        _IDENTITY, keep="last", maintain_order=True
    )
    _stage(connection, latest)
    erased = list(connection.scalars(statement("incoming_tombstones")))
    is_erased = pl.any_horizontal(pl.col(_IDENTITY).is_in(erased))
    tally[Outcome.ERASED, ""] = len(unsealed.filter(is_erased))
    latest = latest.filter(~is_erased)

    rows = connection.execute(statement("known_posts"), {"frame_id": frame_id})
    known = pl.DataFrame([tuple(row) for row in rows], _KNOWN, orient="row")
    incoming = latest.join(known, on=_IDENTITY, how="left", maintain_order="left")

    at, stored_at = pl.col("at"), pl.col("stored_at")
    is_new = stored_at.is_null()
    supersedes = (at > stored_at) | (at == stored_at) & (
        pl.col("revision") > pl.col("stored_revision")
    )
    if rescore:
        supersedes |= (at == stored_at) & (pl.col("model_id") != pl.col("stored_model_id"))
    edited = incoming.filter(supersedes)
    written = incoming.filter(is_new | supersedes)
    _retire(connection, edited)
    insert_rows(connection, "posts", written.select(tables.posts.columns.keys()))
    kept = written.drop_nulls("text").select(*_IDENTITY, "text", arrived_at=int(now.timestamp()))
    insert_rows(connection, "evidence", kept)

    sightings = incoming.filter(is_new | (pl.col("sighted") == 0), at != UNPLACED).select(
        *_IDENTITY, frame_id=frame_id, day=pl.max_horizontal(at, stored_at) // DAY_SECONDS
    )
    insert_rows(connection, "sightings", sightings.sort("day", maintain_order=True))
    insert_rows(connection, "dirty_days", sightings.select("frame_id", "day").unique())

    tally[Outcome.STORED, ""] = len(written) - len(edited)
    tally[Outcome.DUPLICATE, ""] = len(scored) - tally.total()
    if len(written) != len(latest) or len(edited):
        _stage(connection, written)
    return tally, {*connection.scalars(statement("touched_authors")), *edited["author"]}


def _stage(connection: sa.Connection, posts: pl.DataFrame) -> None:
    """Put the posts' identities in a temporary table, for the queries to join."""
    connection.execute(statement("create_incoming"))
    clear = "DELETE FROM" if connection.dialect.name == "sqlite" else "TRUNCATE"
    connection.exec_driver_sql(f"{clear} incoming")
    insert_rows(connection, "incoming", posts.select(*_IDENTITY, "at"))


def _retire(connection: sa.Connection, edited: pl.DataFrame) -> None:
    """Remove the versions that are replaced. Every frame's sighting moves to an edit's day."""
    if edited.is_empty():
        return
    _stage(connection, edited)
    connection.execute(statement("mark_incoming_days"))
    for table in "posts", "evidence":
        connection.exec_driver_sql(
            f"DELETE FROM {table} WHERE (author, key) IN (SELECT author, key FROM incoming)"
        )
    days = {"old_day": pl.col("stored_at") // DAY_SECONDS, "day": pl.col("at") // DAY_SECONDS}
    if (
        moves := edited.select(*_IDENTITY, **days)
        .filter(pl.col("old_day") != pl.col("day"))
        .to_dicts()
    ):
        connection.execute(statement("move_sightings"), moves)
