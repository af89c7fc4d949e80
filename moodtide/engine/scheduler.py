"""Run the jobs on APScheduler until asked to stop."""

import logging
from datetime import UTC, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from moodtide.engine import jobs
from moodtide.engine.runtime import Runtime
from moodtide.errors import MoodtideError
from moodtide.storage.database import BusyError

log = logging.getLogger(__name__)

_RETRY = timedelta(minutes=15)  # a rarer job is looked at this often, in case it failed


def run_scheduler(runtime: Runtime) -> None:
    for name in runtime.settings.schedule.every_seconds:
        jobs.job_named(name)
    # The record of runs is the job store: a restart works out from it what was missed.
    scheduler = BackgroundScheduler(
        timezone=UTC,
        executors={"default": ThreadPoolExecutor(len(jobs.JOBS))},
        job_defaults={"coalesce": True, "max_instances": 1, "misfire_grace_time": None},
    )
    for name in jobs.JOBS:
        scheduler.add_job(
            _run,
            "interval",
            args=(runtime, name),
            name=name,
            seconds=min(jobs.interval(runtime, name), _RETRY).total_seconds(),
            next_run_time=jobs.due_at(runtime, name),
        )
    scheduler.start()
    runtime.stopping.wait()
    scheduler.shutdown()


def _run(runtime: Runtime, name: str) -> None:
    try:
        if jobs.interval(runtime, name) > _RETRY and jobs.due_at(runtime, name) > runtime.now():
            return
        if jobs.JOBS[name].is_set_up(runtime):  # asked each time, since a cohort can come later
            detail = jobs.run_job(runtime, name, wait=False, scheduled=True)
            log.info(detail, extra={"job": name})
    except BusyError as error:
        log.info(error, extra={"job": name})
    except (MoodtideError, OSError) as error:
        log.error(error, extra={"job": name})
