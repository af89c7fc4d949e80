"""The retention job: expire text, seal aggregate-only weeks, and prune the bookkeeping."""

from datetime import timedelta

from moodtide.engine import rollup
from moodtide.engine.runtime import Runtime
from moodtide.records import SHARDS
from moodtide.storage import expiry, ledger, operations, outbox, sealing
from moodtide.storage.database import lock_shards

_BOOKKEEPING = timedelta(days=45)  # longer than a dead letter lives, so a replay is recognised


def apply_retention(runtime: Runtime) -> str:
    database, now, kept = runtime.database, runtime.now(), runtime.settings.retention
    with database.writing() as connection:
        texts = expiry.expire_text(connection, now, kept.text_days, kept.open_case_text_days)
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
    database.scrub(anyway=bool(texts or weeks))
    return f"expired {texts} texts and sealed {weeks} weeks"
