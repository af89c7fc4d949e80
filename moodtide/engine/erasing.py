"""Erase authors and posts, whether an operator asks or a platform says that they are gone."""

from collections.abc import Iterable
from datetime import datetime

from moodtide.aggregator.rule import Rule
from moodtide.engine.escalating import escalate
from moodtide.ingest.weekly_keys import WeeklyKeys
from moodtide.records import SHARDS, Deletion, shard_of
from moodtide.storage import erasure, histories
from moodtide.storage.database import Database, lock_shards

_DELETIONS_PER_TRANSACTION = 2_000


def erase(
    deletions: Iterable[Deletion],
    database: Database,
    weekly_keys: WeeklyKeys,
    rule: Rule,
    now: datetime,
) -> int:
    """Return how many posts went. Doing it again changes nothing."""
    pending, total = list(deletions), 0
    pending += weekly_keys.aliases(pending)
    for start in range(0, len(pending), _DELETIONS_PER_TRANSACTION):
        some = pending[start : start + _DELETIONS_PER_TRANSACTION]
        with database.writing() as connection:
            knows_authors = all(deletion.author for deletion in some)
            lock_shards(
                connection, (shard_of(d.author) for d in some) if knows_authors else range(SHARDS)
            )
            posts, whose = erasure.erase(connection, some)
            escalate(connection, histories.with_positive_history(connection, whose), rule, now)
        total += posts
    return total
