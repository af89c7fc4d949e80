"""The jobs, and the one way to run them: under a lock, and on the record."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from moodtide.engine import collecting, drop_folder, health, notifying, retention, rollup, signals
from moodtide.engine.runtime import Runtime
from moodtide.errors import MoodtideError
from moodtide.storage import operations

log = logging.getLogger(__name__)

_GRACE = timedelta(minutes=10)  # on top of twice its interval, before a job is overdue


@dataclass(frozen=True)
class Job:
    work: Callable[[Runtime], str]  # returns a line for the record
    every_seconds: int
    is_set_up: Callable[[Runtime], object] = lambda runtime: True
    needs: str = ""


JOBS = {
    "search": Job(
        collecting.search_recent,
        900,
        lambda runtime: runtime.settings.schedule.search,
        "`search = true` under [schedule]",
    ),
    "cohort": Job(
        collecting.read_timelines,
        86_400,
        lambda runtime: runtime.has_x_token and runtime.roster.members(),
        "a token and `moodtide cohort add`",
    ),
    "compliance": Job(
        collecting.honour_deletions,
        43_200,  # X allows 24 hours
        lambda runtime: (
            runtime.has_x_token and (runtime.roster.members() or runtime.settings.collect.id_files)
        ),
        "a token, and a cohort or `id_files` under [collect]",
    ),
    "drop-folder": Job(
        drop_folder.ingest_dropped_files,
        60,
        lambda runtime: runtime.settings.schedule.drop_folder,
        "`drop_folder` under [schedule]",
    ),
    "rollup": Job(rollup.roll_up, 60),
    "detection": Job(signals.detect_signals, 300),
    "retention": Job(retention.apply_retention, 3_600),
    "notices": Job(notifying.send_notices, 60, notifying.destinations, "`urls` under [notices]"),
    "kafka": Job(health.tend_kafka, 60, lambda runtime: runtime.settings.kafka.servers, "--kafka"),
}
AFTER_INGESTION = "rollup", "detection", "retention", "notices"


def job_named(name: str) -> Job:
    if name not in JOBS:
        raise MoodtideError(f"no job {name!r}: choose from {', '.join(JOBS)}")
    return JOBS[name]


def interval(runtime: Runtime, name: str) -> timedelta:
    chosen = runtime.settings.schedule.every_seconds
    return timedelta(seconds=chosen.get(name, job_named(name).every_seconds))


def due_at(runtime: Runtime, name: str) -> datetime:
    """Now, if the job has missed a run. Each job catches up on all its work in one."""
    with runtime.database.reading() as connection:
        last = operations.last_success(connection, name)
    return max(last + interval(runtime, name), runtime.now()) if last else runtime.now()


def run_job(runtime: Runtime, name: str, *, wait: bool = True, scheduled: bool = False) -> str:
    """Return the job's line for the record. Only a scheduled job can become overdue."""
    job, database = job_named(name), runtime.database
    if not job.is_set_up(runtime):
        raise MoodtideError(f"the {name} job needs {job.needs}")
    patience = 2 * interval(runtime, name) + _GRACE if scheduled else None
    with database.exclusively(name, wait=wait):
        with database.writing() as connection:
            run_id = operations.start_run(connection, name, runtime.now())
        ok, detail = False, "interrupted"
        try:
            detail = job.work(runtime)
            ok = True
        except Exception as error:
            is_ours = isinstance(error, MoodtideError | OSError)
            detail = str(error) if is_ours else f"unexpected {type(error).__name__}"
            raise
        finally:
            with database.writing() as connection:
                operations.finish_run(connection, run_id, runtime.now(), ok, detail)
                operations.beat(connection, f"job:{name}", runtime.now(), patience, detail, ok)
    return detail


def run_after_ingestion(runtime: Runtime, *, only_due: bool = False) -> None:
    """With no scheduler, this is what keeps rates current and makes text expire."""
    for name in AFTER_INGESTION:
        if JOBS[name].is_set_up(runtime) and not (
            only_due and due_at(runtime, name) > runtime.now()
        ):
            try:
                run_job(runtime, name)
            except notifying.UndeliveredError as error:
                log.warning(error)  # the notices are kept, and the posts are safe
