"""Rebuild the rates and coverage of the periods that writers have marked dirty."""

import sqlalchemy as sa

from moodtide.aggregator import coverage
from moodtide.aggregator.prevalence import rates_of
from moodtide.engine.runtime import Runtime
from moodtide.records import Unit
from moodtide.storage import collection, episodes, prevalence, sealing


def roll_up(runtime: Runtime) -> str:
    with runtime.database.writing() as connection:
        days = rebuild(connection)
    with runtime.database.writing() as connection:
        episodes.mark_quiet(connection, runtime.settings.escalation.quiet_days)
    return f"rebuilt {days} days"


def rebuild(connection: sa.Connection) -> int:
    """Return the number of days. The caller holds the roll-up job's lock."""
    dirty = prevalence.take_dirty_days(connection)
    for frame_id, days in dirty.items():
        days -= sealing.sealed_days(connection, frame_id)
        if not days:
            continue
        volumes = prevalence.recount_posts(connection, frame_id, days)
        collected = collection.collected_days(connection, frame_id)
        covered = coverage.recorded_days(collected) if collected else coverage.infer_days(volumes)
        for unit in Unit:
            prevalence.replace_coverage(connection, frame_id, unit, coverage.pool(covered, unit))
            for start in {unit.start_of(day) for day in days}:
                counts, model = prevalence.count_authors(connection, frame_id, unit, start)
                prevalence.replace_rates(connection, frame_id, unit, start, rates_of(counts), model)
    return sum(map(len, dirty.values()))
