"""Which batches have been written, and what became of their records."""

from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from moodtide.records import Tally
from moodtide.storage.catalogue import upsert
from moodtide.storage.tables import batches, ledger_entries


def claim_batches(connection: sa.Connection, ids: Iterable[str], now: datetime) -> set[str]:
    """Record the ids, and return those that were not recorded before."""
    claim = upsert(connection, batches).on_conflict_do_nothing().returning(batches.c.id)
    return set(connection.scalars(claim, [{"id": id, "arrived_at": now} for id in sorted(ids)]))


def record_outcomes(connection: sa.Connection, frame_id: int, tally: Tally) -> None:
    entries = [
        {"frame_id": frame_id, "outcome": outcome, "reason": reason, "count": count}
        for (outcome, reason), count in tally.items()
        if count
    ]
    if entries:
        connection.execute(ledger_entries.insert(), entries)
