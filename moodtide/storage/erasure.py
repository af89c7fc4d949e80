"""Remove authors and posts, leaving tombstones that keep a replay from bringing them back."""

from collections.abc import Collection

import sqlalchemy as sa

from moodtide.records import DAY_SECONDS
from moodtide.storage import tables
from moodtide.storage.catalogue import upsert
from moodtide.storage.episodes import lock_alerts


def erased_among(connection: sa.Connection, pseudonyms: Collection[str]) -> set[str]:
    pseudonym = tables.tombstones.c.pseudonym
    return set(connection.scalars(sa.select(pseudonym).where(pseudonym.in_(pseudonyms))))


def erase(
    connection: sa.Connection, authors: Collection[str], keys: Collection[str]
) -> tuple[int, set[str]]:
    """Return how many posts went, and whose they were."""
    posts, sightings, episodes = tables.posts, tables.sightings, tables.episodes
    stones = [{"pseudonym": pseudonym} for pseudonym in {*authors, *keys}]
    connection.execute(upsert(connection, tables.tombstones).on_conflict_do_nothing(), stones)

    # A deletion notice names no author, so finding its post takes one scan of the table.
    gone = [
        row
        for column, pseudonyms in ((posts.c.author, authors), (posts.c.key, keys))
        if pseudonyms
        for row in connection.execute(
            posts.delete()
            .where(column.in_(pseudonyms))
            .returning(posts.c.author, posts.c.key, posts.c.at)
        )
    ]
    frame_ids = list(connection.scalars(sa.select(tables.frames.c.id)))
    for author, key, at in gone:
        for table in tables.evidence, tables.corrections:
            connection.execute(table.delete().filter_by(author=author, key=key))
        seen = sightings.delete().filter_by(day=at // DAY_SECONDS, author=author, key=key)
        seen = seen.where(sightings.c.frame_id.in_(frame_ids))
        for mark in connection.execute(seen.returning(*sightings.c["frame_id", "day"])).all():
            connection.execute(tables.dirty_days.insert(), mark._asdict())

    lock_alerts(connection)
    theirs = episodes.delete().where(episodes.c.author.in_(authors))
    alert_ids = list(connection.scalars(theirs.returning(episodes.c.alert_id)))
    notes = tables.audit_entries.update().where(tables.audit_entries.c.alert_id.in_(alert_ids))
    connection.execute(notes.values(note=""))
    connection.execute(tables.notices.delete().where(tables.notices.c.alert_id.in_(alert_ids)))
    return len(gone), {author for author, _, _ in gone}
