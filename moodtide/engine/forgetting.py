"""Everything that deletes: expiry, the sealing of aggregate-only weeks, and erasure."""

import getpass
from collections.abc import Iterable
from datetime import timedelta

from moodtide.engine import rollup, step
from moodtide.engine.runtime import Runtime
from moodtide.records import SHARDS
from moodtide.storage import (
    casework,
    episodes,
    erasure,
    ledger,
    operations,
    outbox,
    retention,
    sealing,
)
from moodtide.storage.database import lock_shards

_BOOKKEEPING = timedelta(days=45)  # longer than a dead letter lives, so a replay is recognised
_ERASURES_PER_TRANSACTION = 500


def apply_retention(runtime: Runtime) -> str:
    database, now = runtime.database, runtime.now()
    with database.writing() as connection:
        texts = retention.expire_text(connection, runtime.settings.retention, now)
        ledger.compact(connection, now - _BOOKKEEPING)
        outbox.prune(connection, now - _BOOKKEEPING)
        operations.prune_runs(connection, now - _BOOKKEEPING)
    weeks = 0
    for monday in runtime.weekly_keys.due(now.timestamp()):
        with database.exclusively("rollup"), database.writing() as connection:
            lock_shards(connection, range(SHARDS))
            rollup.rebuild(connection, now.date())
            if sealing.is_awaited(connection, monday):
                continue
            sealing.seal_week(connection, monday)
        runtime.weekly_keys.destroy(monday)
        weeks += 1
    if texts or weeks:
        database.scrub()
    return f"expired {texts} texts and sealed {weeks} weeks"


def erase(runtime: Runtime, authors: Iterable[str], keys: Iterable[str]) -> int:
    """Erase these pseudonyms' data, and return how many posts that was."""
    authors, keys = set(authors), set(keys)
    authors.update(runtime.weekly_keys.aliases(authors))
    pending = sorted({*authors, *keys, *runtime.weekly_keys.aliases(keys)})
    total = 0
    for start in range(0, len(pending), _ERASURES_PER_TRANSACTION):
        some = set(pending[start : start + _ERASURES_PER_TRANSACTION])
        with runtime.database.writing() as connection:
            lock_shards(connection, range(SHARDS))
            posts, whose = erasure.erase(connection, some & authors, some - authors)
            monitored = episodes.with_positive_history(connection, whose)
            step.escalate(connection, monitored, runtime.settings.escalation, runtime.now())
            casework.audit(
                connection, getpass.getuser(), "erase", runtime.now(), note=f"{posts} posts"
            )
        total += posts
    if total:
        runtime.database.scrub()
    return total
