"""The retention job: expire text, seal aggregate-only weeks, and prune the bookkeeping."""

from datetime import date, timedelta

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
    weeks = sum(_seal(runtime, monday) for monday in _weeks_due(runtime))
    if weeks or database.needs_scrub():
        database.scrub()
    elif texts and database.is_sqlite:
        with database.writing() as connection:
            expiry.rewrite_evidence(connection)
        database.empty_log()
    return f"expired {texts} texts and sealed {weeks} weeks"


def _weeks_due(runtime: Runtime) -> list[date]:
    """A restored backup can hold weeks whose keys are already gone."""
    with runtime.database.reading() as connection:
        stored = sealing.unsealed_weeks(connection)
    return runtime.weekly_keys.due(runtime.now().timestamp(), stored)


def _seal(runtime: Runtime, monday: date) -> bool:
    """False if a batch of the week may still arrive."""
    database, now = runtime.database, runtime.now()
    with database.exclusively("rollup"), database.writing() as connection:
        lock_shards(connection, range(SHARDS))
        rollup.rebuild(connection, now.date())
        if sealing.is_awaited(connection, monday, sent_since=now - _BOOKKEEPING):
            return False
        sealing.seal_week(connection, monday)
    runtime.weekly_keys.destroy(monday)
    return True
