"""Everything that adds to one database, or changes it."""

import getpass
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from moodtide.api.arguments import choice
from moodtide.api.findings import Findings
from moodtide.engine import casework, health, jobs
from moodtide.engine.collecting.searching import Search
from moodtide.engine.feeding import FILE_FRAME, file_batches
from moodtide.engine.runtime import Runtime
from moodtide.engine.settings import load_settings
from moodtide.engine.what_if import what_if
from moodtide.errors import MoodtideError, needs_extra
from moodtide.ingest.containers import OnBytes, size_of
from moodtide.ingest.entries import RawDeletion
from moodtide.ingest.options import ReadOptions
from moodtide.records import Method, PathLike, Row, Source, Tally, Verdict
from moodtide.storage import operations, relations


@dataclass(frozen=True)
class RunSummary:
    outcomes: dict[str, int]  # of this run's records
    new_alerts: int
    standing_alerts: int


class IncompleteRunError(MoodtideError):
    """Some files failed. All that could be read is stored, and `summary` counts it."""

    def __init__(self, failures: Sequence[str], summary: RunSummary) -> None:
        super().__init__("\n".join(failures))
        self.summary = summary


class Monitor(Findings):
    """One database, with the key, model and rules that go with it."""

    def __init__(
        self,
        db: PathLike | None = None,
        *,
        config: PathLike | None = None,
        model: PathLike | None = None,
        kafka: str | None = None,
    ) -> None:
        self.settings = load_settings(config, db=db, model=model, kafka=kafka)
        self._runtime = Runtime(self.settings)

    def run(
        self,
        files: Iterable[PathLike] | PathLike,
        *,
        frame: str = FILE_FRAME,
        rescore: bool = False,
        on_bytes: OnBytes | None = None,
        **reading: Any,
    ) -> RunSummary:
        """Ingest, classify and aggregate the files' posts."""
        paths, runtime = _existing(files), self._runtime
        with runtime.database.reading() as connection:
            before = relations.standing_alert_ids(connection)
        tally: Tally = Counter()
        failures: list[str] = []
        for batch in file_batches(
            paths, frame, runtime.pseudonyms, failures, on_bytes, ReadOptions(**reading)
        ):
            tally += runtime.process([batch], rescore=rescore)
        jobs.run_after_ingestion(runtime)
        with runtime.database.reading() as connection:
            after = relations.standing_alert_ids(connection)
        outcomes: Counter[str] = Counter()
        for (outcome, _), count in tally.items():
            outcomes[outcome.value] += count
        summary = RunSummary(dict(outcomes.most_common()), len(after - before), len(after))
        if failures:
            raise IncompleteRunError(failures, summary)
        return summary

    def publish(
        self,
        files: Iterable[PathLike] | PathLike,
        *,
        frame: str = FILE_FRAME,
        on_bytes: OnBytes | None = None,
        **reading: Any,
    ) -> int:
        """Send the files to Kafka for the workers, and return how many records they held."""
        paths, broker, pseudonyms = _existing(files), self._runtime.broker, self._runtime.pseudonyms
        records, failures = 0, list[str]()
        for batch in file_batches(
            paths, frame, pseudonyms, failures, on_bytes, ReadOptions(**reading)
        ):
            broker.publish(batch, pseudonyms.fingerprint)
            records += len(batch.posts) + batch.tally.total()
        if failures:
            raise MoodtideError("\n".join([*failures, f"{records:,} records were published"]))
        return records

    def collect_once(
        self,
        method: str = Method.RECENT,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> str:
        """Fill the gaps in each frame's coverage, and return a line that says what was read."""
        from moodtide.engine.collecting import service

        return service.collect_once(self._runtime, choice(Method, method), *_window(since, until))

    def estimate(
        self,
        method: str = Method.RECENT,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> list[Row]:
        """What `collect_once` would read and cost, by day and frame."""
        if method not in (Method.RECENT, Method.ARCHIVE):
            raise MoodtideError("X gives counts only for the recent and archive methods")
        archive = method == Method.ARCHIVE
        return Search(self._runtime, *_window(since, until), archive).estimate()

    def collect(self, method: str = Method.RECENT, *, since: datetime | None = None) -> None:
        """Collect until `stop` is called."""
        from moodtide.engine.collecting import service

        service.collect_until_stopped(
            self._runtime, choice(Method, method), _window(since, None)[0]
        )

    def work(self) -> None:
        """Be a Faust worker until the process is signalled. Call it from the main thread."""
        with needs_extra("stream"):
            from moodtide.engine.kafka.worker import run_worker
        run_worker(self._runtime)

    def schedule(self) -> None:
        """Run every job that is set up, each at its interval, until `stop` is called."""
        with needs_extra("stream"):
            from moodtide.engine.scheduler import run_scheduler
        run_scheduler(self._runtime)

    def stop(self) -> None:
        self._runtime.stopping.set()

    def serve_metrics(self, port: int) -> None:
        with needs_extra("stream"):
            from moodtide.engine.metrics import serve_metrics
        serve_metrics(self._runtime, port)

    def run_job(self, name: str) -> str:
        return jobs.run_job(self._runtime, name, wait=False)

    def migrate(self) -> None:
        """Make or upgrade the database, and renew its views, functions and grants."""
        self._runtime.database.migrate()

    def status(self) -> list[Row]:
        return health.report(self._runtime, self._database)

    def forget(self, component: str) -> None:
        """Stop expecting a component that has been retired."""
        with self._database.writing() as connection:
            if not operations.forget(connection, component):
                raise MoodtideError(f"no component {component!r} has reported")

    def dead_letters(self, *, replay: bool = False, discard: bool = False) -> list[Row]:
        return self._runtime.broker.dead_letters(replay=replay, discard=discard)

    def cohort(self, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> list[str]:
        """The enrolled X user ids, after any change."""
        return self._runtime.roster.change(add=add, remove=remove)

    def erase(self, source: str, *, authors: Iterable[str] = (), posts: Iterable[str] = ()) -> int:
        """Remove authors and posts by their real ids, for good. Return how many posts went."""
        accounts = [RawDeletion(choice(Source, source), author=str(id)) for id in authors]
        singles = [RawDeletion(choice(Source, source), id=str(id)) for id in posts]
        erased = casework.erase(self._existing_runtime, accounts + singles, getpass.getuser())
        jobs.run_job(self._runtime, "rollup")
        return erased

    def evidence(self, alert_id: int) -> list[Row]:
        """The redacted posts of an alert's episode. Reading them is audited."""
        return casework.read_evidence(self._existing_runtime, alert_id, getpass.getuser())

    def review(self, alert_id: int, verdict: str, note: str = "", *, seq: int | None = None) -> Row:
        """Give a verdict, and return the alert. Replacing one needs the alert's `seq`."""
        actor = getpass.getuser()
        return casework.give_verdict(
            self._existing_runtime, alert_id, choice(Verdict, verdict), note, actor, seq
        )

    def labelled_posts(self) -> list[Row]:
        """Operators' corrections and the audit sample, in the columns that `train` reads."""
        return casework.export_labels(self._existing_runtime, getpass.getuser())

    def what_if(self, **changes: float | str) -> list[Row]:
        """The alerts that the stored history would have raised, had the rule been changed so."""
        return what_if(self._database, self.settings.escalation, changes)

    def pseudonyms(self, source: str, author_ids: Iterable[str]) -> list[str]:
        pseudonyms = self._runtime.pseudonyms
        self._database.require_key(pseudonyms.fingerprint, self.settings.key_path)
        return [pseudonyms.author(choice(Source, source), str(id)) for id in author_ids]

    def close(self) -> None:
        self._runtime.close()
        super().close()

    @property
    def _existing_runtime(self) -> Runtime:
        """For changing a database, which a mistyped name must not make."""
        _ = self._database
        return self._runtime


def _existing(files: Iterable[PathLike] | PathLike) -> list[Path]:
    """A mistyped name should fail before anything is written."""
    paths = [Path(file) for file in ([files] if isinstance(files, PathLike) else files)]
    for path in paths:
        size_of(path)
    return paths


def _window(since: datetime | None, until: datetime | None) -> tuple[int | None, int | None]:
    start, end = (
        int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()) if time else None
        for time in (since, until)
    )
    if start and end and start >= end:
        raise MoodtideError("`since` must be earlier than `until`")
    return start, end
