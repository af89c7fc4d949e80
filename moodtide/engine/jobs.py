"""Work that follows ingestion. Each job is a plain function, and safe to run at any time."""

from datetime import datetime

from moodtide.aggregator import coverage
from moodtide.aggregator.prevalence import rates_of
from moodtide.engine.settings import Settings
from moodtide.records import Unit
from moodtide.storage import episodes, prevalence, retention
from moodtide.storage.database import Database


def roll_up(database: Database, settings: Settings) -> None:
    """Rebuild the rates and coverage of the periods that new posts have touched."""
    with database.writing() as connection:
        for frame_id, days in prevalence.take_dirty_days(connection).items():
            for unit in Unit:
                for start in {unit.start_of(day) for day in days}:
                    counts, model = prevalence.count_authors(connection, frame_id, unit, start)
                    rates = rates_of(counts)
                    prevalence.replace_rates(connection, frame_id, unit, start, rates, model)
            covered = coverage.infer_days(prevalence.recount_posts(connection, frame_id, days))
            prevalence.replace_coverage(connection, frame_id, Unit.DAY, covered)
            prevalence.replace_coverage(connection, frame_id, Unit.WEEK, coverage.of_weeks(covered))
        episodes.mark_quiet(connection, settings.escalation.quiet_days)


def expire(database: Database, settings: Settings, now: datetime) -> None:
    with database.writing() as connection:
        retention.expire_text(connection, settings.retention, now)
