"""Remove authors and posts, leaving tombstones that keep a replay from bringing them back."""

from collections.abc import Collection, Iterator

import polars as pl
import sqlalchemy as sa

from moodtide.periods import day_of
from moodtide.records import Deletion
from moodtide.storage import author_days, courses, tables
from moodtide.storage.bulk import as_stored
from moodtide.storage.database import statement, upsert
from moodtide.storage.staging import delete_staged, stage
from moodtide.storage.tables import Pseudonym

_GONE = pl.Schema({"author": pl.String(), "key": pl.String(), "at": pl.Int64()})


def erased_among(connection: sa.Connection, pseudonyms: Collection[str]) -> set[str]:
    pseudonym = tables.tombstones.c.pseudonym
    return set(connection.scalars(sa.select(pseudonym).where(pseudonym.in_(pseudonyms))))


def erase(connection: sa.Connection, deletions: Collection[Deletion]) -> tuple[int, set[str]]:
    """Return how many posts went, and whose they were."""
    stones = [{"pseudonym": name} for name in sorted({d.key or d.author for d in deletions})]
    connection.execute(upsert(connection, tables.tombstones).on_conflict_do_nothing(), stones)
    authors = [deletion.author for deletion in deletions if not deletion.key]
    gone = pl.DataFrame(list(_delete_posts(connection, deletions)), _GONE, orient="row")
    if gone.is_empty() and not authors:
        return 0, set()

    stage(connection, gone.with_columns(as_stored(pl.col("author", "key"))))
    delete_staged(connection, tables.evidence, tables.corrections)
    # In the roll-up's order, so that the two cannot deadlock.
    for mark in sorted(set(connection.execute(statement("delete_staged_sightings")))):
        connection.execute(tables.dirty_days.insert(), mark._asdict())
        author_days.discard(connection, mark.frame_id, [day_of(mark.day)])
    courses.discard(connection, authors)
    connection.execute(statement("spoil_courses"))

    episodes = tables.episodes
    connection.execute(tables.installation.update().values(needs_scrub=True))  # also locks alerts
    theirs = episodes.delete().where(episodes.c.author.in_(authors))
    alert_ids = list(connection.scalars(theirs.returning(episodes.c.alert_id)))
    notes = tables.audit_entries.update().where(tables.audit_entries.c.alert_id.in_(alert_ids))
    connection.execute(notes.values(note=""))
    connection.execute(tables.notices.delete().where(tables.notices.c.alert_id.in_(alert_ids)))
    return len(gone), set(gone["author"])


def _delete_posts(
    connection: sa.Connection, deletions: Collection[Deletion]
) -> Iterator[tuple[str, str, int]]:
    posts = tables.posts.c
    conditions: list[sa.ColumnElement[bool]] = []
    if accounts := [d.author for d in deletions if not d.key]:
        conditions.append(posts.author.in_(accounts))
    if known := [d for d in deletions if d.author and d.key]:
        # The sum keeps the planner from trying every pair of an author and a key.
        key = sa.type_coerce(posts.key + sa.literal_column("0"), Pseudonym)
        conditions.append(
            posts.author.in_([d.author for d in known]) & key.in_([d.key for d in known])
        )
    if orphans := [d.key for d in deletions if not d.author]:  # these take a scan of the table
        conditions.append(posts.key.in_(orphans))
    for condition in conditions:
        deleting = tables.posts.delete().where(condition).returning(*posts[tuple(_GONE)])
        yield from map(tuple, connection.execute(deleting))
