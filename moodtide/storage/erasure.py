"""Remove authors and posts, leaving tombstones that keep a replay from bringing them back."""

from collections.abc import Collection

import sqlalchemy as sa

from moodtide.periods import DAY_SECONDS
from moodtide.records import Deletion
from moodtide.storage import tables
from moodtide.storage.database import upsert


def erased_among(connection: sa.Connection, pseudonyms: Collection[str]) -> set[str]:
    pseudonym = tables.tombstones.c.pseudonym
    return set(connection.scalars(sa.select(pseudonym).where(pseudonym.in_(pseudonyms))))


def erase(connection: sa.Connection, deletions: Collection[Deletion]) -> tuple[int, set[str]]:
    """Return how many posts went, and whose they were."""
    posts, sightings, episodes = tables.posts, tables.sightings, tables.episodes
    stones = [{"pseudonym": name} for name in sorted({d.key or d.author for d in deletions})]
    connection.execute(upsert(connection, tables.tombstones).on_conflict_do_nothing(), stones)

    authors = [d.author for d in deletions if not d.key]
    known = [d for d in deletions if d.author and d.key]
    orphans = [d.key for d in deletions if not d.author]  # finding these takes a scan of the table
    # The empty string keeps the planner from trying every pair of an author and a key.
    conditions = [
        (authors, posts.c.author.in_(authors)),
        (
            known,
            posts.c.author.in_([d.author for d in known])
            & (posts.c.key + "").in_([d.key for d in known]),
        ),
        (orphans, posts.c.key.in_(orphans)),
    ]
    gone = [
        row
        for wanted, condition in conditions
        if wanted
        for row in connection.execute(
            posts.delete().where(condition).returning(*posts.c["author", "key", "at"])
        )
    ]
    if not gone and not authors:
        return 0, set()
    frame_ids = list(connection.scalars(sa.select(tables.frames.c.id)))
    for author, key, at in gone:
        for table in tables.evidence, tables.corrections:
            connection.execute(table.delete().filter_by(author=author, key=key))
        seen = sightings.delete().filter_by(day=at // DAY_SECONDS, author=author, key=key)
        seen = seen.where(sightings.c.frame_id.in_(frame_ids))
        for mark in connection.execute(seen.returning(*sightings.c["frame_id", "day"])).all():
            connection.execute(tables.dirty_days.insert(), mark._asdict())

    connection.execute(tables.installation.update().values(needs_scrub=True))  # also locks alerts
    theirs = episodes.delete().where(episodes.c.author.in_(authors))
    alert_ids = list(connection.scalars(theirs.returning(episodes.c.alert_id)))
    notes = tables.audit_entries.update().where(tables.audit_entries.c.alert_id.in_(alert_ids))
    connection.execute(notes.values(note=""))
    connection.execute(tables.notices.delete().where(tables.notices.c.alert_id.in_(alert_ids)))
    return len(gone), {author for author, _, _ in gone}
