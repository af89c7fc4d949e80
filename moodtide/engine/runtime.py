"""The parts that a process works with, each opened when it is first needed."""

import os
import threading
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from moodtide.classifier.inference import Classifier
from moodtide.engine import erasing, step
from moodtide.engine.settings import Settings
from moodtide.errors import MoodtideError, needs_extra
from moodtide.ingest.cohort import Roster
from moodtide.ingest.pseudonyms import Pseudonyms
from moodtide.ingest.weekly_keys import WeeklyKeys
from moodtide.records import Batch, Deletion, Tally
from moodtide.storage import operations
from moodtide.storage.database import Database

if TYPE_CHECKING:
    from moodtide.engine.kafka.broker import Broker
    from moodtide.ingest.x_client import XClient

TOKEN_VARIABLE = "MOODTIDE_X_BEARER_TOKEN"


class StoppedError(MoodtideError):
    """The process was asked to stop. Cursors have not moved past what is durable."""


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.stopping = threading.Event()

    @cached_property
    def pseudonyms(self) -> Pseudonyms:
        return Pseudonyms.from_file(self.settings.key_path)

    @cached_property
    def weekly_keys(self) -> WeeklyKeys:
        folder = self.settings.key_path.with_name("weeks") / self.database.installation_name()
        return WeeklyKeys(folder)

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.settings.key_path.with_name("cohort.txt"))

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.load(self.settings.model)

    @cached_property
    def database(self) -> Database:
        """Made if there is none, and checked against the key."""
        database = Database(self.settings.db, create=True)
        database.require_key(self.pseudonyms.fingerprint, self.settings.key_path)
        return database

    @cached_property
    def broker(self) -> "Broker":
        with needs_extra("stream"):
            from moodtide.engine.kafka.broker import Broker
        return Broker(self.settings.kafka)

    @property
    def has_x_token(self) -> bool:
        return bool(os.environ.get(TOKEN_VARIABLE))

    def x_client(self) -> "XClient":
        with needs_extra("stream"):
            from moodtide.ingest.x_client import XClient
        if not self.has_x_token:
            raise MoodtideError(f"collecting from X needs a bearer token in {TOKEN_VARIABLE}")
        return XClient(os.environ[TOKEN_VARIABLE].strip(), self.settings.collect.api_url, self.wait)

    def now(self) -> datetime:
        return datetime.now(UTC)

    def wait(self, seconds: float) -> None:
        if self.stopping.wait(seconds):
            raise StoppedError("stopped before the work was finished")

    def process(self, batches: Sequence[Batch], *, rescore: bool = False) -> Tally:
        rule = self.settings.escalation
        tally = step.process(batches, self.database, self.classifier, rule, self.now(), rescore)
        if deletions := [deletion for batch in batches for deletion in batch.deletions]:
            self.erase(deletions)
        return tally

    def erase(self, deletions: Sequence[Deletion]) -> int:
        rule = self.settings.escalation
        return erasing.erase(deletions, self.database, self.weekly_keys, rule, self.now())

    def deliver(self, batch: Batch) -> list[str]:
        """Make a batch durable, in Kafka if there is one. Return the ids that are on their way."""
        if self.settings.kafka.servers:
            return self.broker.publish(batch, self.pseudonyms.fingerprint)
        self.process([batch])
        return []

    def beat(
        self, component: str, patience: timedelta | None, detail: str, healthy: bool = True
    ) -> None:
        with self.database.writing() as connection:
            operations.beat(connection, component, self.now(), patience, detail, healthy)

    def close(self) -> None:
        for name in "broker", "database":
            if part := vars(self).pop(name, None):
                part.close()
