"""One frame's way in: pages become durable batches, and only then does its cursor move."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from moodtide.engine.runtime import Runtime
from moodtide.engine.synthetic import FRAME as SYNTHETIC
from moodtide.errors import MoodtideError
from moodtide.ingest.edge import admit
from moodtide.ingest.query_packs import Pack, load_packs
from moodtide.ingest.x_posts import read_page
from moodtide.records import DAY_SECONDS, Batch, Outcome, Span
from moodtide.storage import catalogue, collection, erasure, relations

log = logging.getLogger(__name__)


class BudgetSpentError(MoodtideError):
    def __init__(self) -> None:
        super().__init__("this month's budget is spent: see `monthly_posts` under [collect]")


class Intake:
    def __init__(self, runtime: Runtime, name: str, definition: str = "") -> None:
        self.name = name
        self.posts = 0
        self._runtime = runtime
        self._aggregate_only = not runtime.settings.collect.basis.strip()
        # Its authors have other pseudonyms, so pooling the two would count each of them twice.
        self._frame = f"{name}/aggregate" if self._aggregate_only else name
        self._on_their_way: list[str] = []
        with runtime.database.writing() as connection:
            if SYNTHETIC in relations.frame_names(connection):
                raise MoodtideError("this database holds the demo: collect into a new one")
            self._id = catalogue.frame_id(connection, self._frame, self._aggregate_only)
            catalogue.require_query(connection, self._id, definition)

    def gaps(self, since: int | None, until: int, reach_seconds: int) -> list[Span]:
        """What is left to collect. By default that is all since the frame began, or one day."""
        with self._runtime.database.reading() as connection:
            if since is None:
                since = collection.first_covered(connection, self._id) or until - DAY_SECONDS
            reach = int(self._runtime.now().timestamp()) - reach_seconds
            return collection.gaps(connection, self._id, Span(max(since, reach), until))

    def take(self, pages: Iterable[dict[str, Any]]) -> None:
        runtime = self._runtime
        entries = [entry for page in pages for entry in read_page(page)]
        if not entries:
            return
        with runtime.database.writing() as connection:
            collection.spend(connection, self._id, runtime.now().date(), len(entries))
        batch = admit(entries, self._frame, runtime.pseudonyms, lambda r: log.warning(r.reason))
        if self._aggregate_only:
            batch = self._unlinked(batch)
        self._on_their_way += runtime.deliver(batch)
        self.posts += len(entries)

    def cover(self, span: Span, fraction: float = 1) -> None:
        with self._runtime.database.writing() as connection:
            collection.record_span(connection, self._id, span, fraction, self._on_their_way)
        self._on_their_way.clear()

    def _unlinked(self, batch: Batch) -> Batch:
        """Tombstones name lasting pseudonyms, so they are checked before those are replaced."""
        with self._runtime.database.reading() as connection:
            names = {name for post in batch.posts for name in (post.author, post.key)}
            erased = erasure.erased_among(connection, names)
        kept = [post for post in batch.posts if erased.isdisjoint((post.author, post.key))]
        batch.tally[Outcome.ERASED, ""] += len(batch.posts) - len(kept)
        return replace(batch, posts=self._runtime.weekly_keys.rekey(kept), aggregate_only=True)


def pack_intakes(runtime: Runtime) -> dict[Intake, Pack]:
    settings = runtime.settings.collect
    packs = load_packs(settings.frames, settings.packs)
    return {Intake(runtime, name, pack.definition): pack for name, pack in packs.items()}


def posts_left(runtime: Runtime) -> int:
    """Of this calendar month's budget."""
    with runtime.database.reading() as connection:
        spent = collection.spent_since(connection, runtime.now().date().replace(day=1))
    return runtime.settings.collect.monthly_posts - spent
