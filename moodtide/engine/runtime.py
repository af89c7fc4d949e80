"""The parts that a process works with, each opened when it is first needed."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from moodtide.classifier.inference import Classifier
from moodtide.engine import jobs, step
from moodtide.engine.settings import Settings
from moodtide.ingest.pseudonyms import Pseudonyms
from moodtide.records import Batch, Tally
from moodtide.storage.database import Database


class Runtime:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def pseudonyms(self) -> Pseudonyms:
        return Pseudonyms.from_file(self.settings.key_path)

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.load(self.settings.model)

    @cached_property
    def database(self) -> Database:
        """Made if there is none, and checked against the key."""
        database = Database(self.settings.db, create=True)
        database.require_key(self.pseudonyms.fingerprint, self.settings.key_path)
        return database

    def process(self, batches: Sequence[Batch]) -> Tally:
        rule = self.settings.escalation
        return step.process(batches, self.database, self.classifier, rule, datetime.now(UTC))

    def run_jobs(self) -> None:
        jobs.roll_up(self.database, self.settings)
        jobs.expire(self.database, self.settings, datetime.now(UTC))

    def close(self) -> None:
        if database := vars(self).pop("database", None):
            database.close()
