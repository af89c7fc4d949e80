"""Read a database. That needs no key and no model, so it loads in half the time."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from moodtide.api.arguments import Day, choice, day, optional, region_code
from moodtide.engine.settings import load_settings
from moodtide.errors import MoodtideError
from moodtide.periods import Unit
from moodtide.records import (
    ALL_REGIONS,
    AlertStatus,
    CaseStatus,
    PathLike,
    Row,
    Syndrome,
)
from moodtide.storage import relations
from moodtide.storage.database import Database

if TYPE_CHECKING:
    import polars as pl


class Findings:
    """The half of `Monitor` that only reads."""

    def __init__(self, db: PathLike | None = None, *, config: PathLike | None = None) -> None:
        self.settings = load_settings(config, db=db)

    def alerts(
        self, *, status: str | None = None, syndrome: str | None = None, since: Day = None
    ) -> list[Row]:
        """Oldest first. `since` is the first day on which they were raised."""
        with self._database.reading() as connection:
            return relations.alerts(
                connection,
                day(since),
                status=optional(AlertStatus, status),
                syndrome=optional(Syndrome, syndrome),
            )

    def cases(self, *, status: str | None = None, syndrome: str | None = None) -> list[Row]:
        with self._database.reading() as connection:
            return relations.cases(
                connection,
                status=optional(CaseStatus, status),
                syndrome=optional(Syndrome, syndrome),
            )

    def prevalence(
        self,
        by: str = Unit.WEEK,
        *,
        region: str | None = ALL_REGIONS,
        syndrome: str | None = None,
        symptoms: bool = False,
        frame: str | None = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
    ) -> list[Row]:
        """Rates by `day`, `week` or `month`. The region `each`, or None, gives every one."""
        with self._database.reading() as connection:
            if frame and frame not in (known := relations.covered_frames(connection)):
                raise MoodtideError(f"no frame {frame!r}: the frames are {', '.join(known)}")
            return relations.prevalence(
                connection,
                choice(Unit, by),
                symptoms=symptoms,
                since=day(since),
                until=day(until),
                as_of=day(as_of),
                region=region_code(region),
                measure=syndrome if symptoms else optional(Syndrome, syndrome),
                frame=frame,
            )

    def signals(self, *, region: str | None = None, syndrome: str | None = None) -> list[Row]:
        with self._database.reading() as connection:
            return relations.signals(
                connection, region=region_code(region), syndrome=optional(Syndrome, syndrome)
            )

    def dataframe(self, relation: str) -> "pl.DataFrame":
        """Any SQL view, whole."""
        from moodtide.storage.bulk import read_rows

        with self._database.reading() as connection:
            return read_rows(connection, relations.whole(connection, relation))

    def compare(
        self,
        survey: PathLike,
        *,
        syndrome: str = Syndrome.DEPRESSION,
        region: str = "US",
        indicator: str | None = None,
        state: str | None = "United States",
    ) -> list[Row]:
        """For each frame, the correlation of its weekly rates with a survey's waves."""
        from moodtide.aggregator.survey import compare
        from moodtide.ingest.series import read_survey

        waves = read_survey(Path(survey), indicator=indicator, state=state)
        weeks = self.dataframe("prevalence_weekly").filter(region=region, syndrome=syndrome)
        if weeks.is_empty():
            raise MoodtideError(f"there is no weekly series for the region {region!r}")
        return [
            {"frame": frame, **compare(own, waves)}
            for (frame,), own in weeks.group_by("frame", maintain_order=True)
        ]

    def ledger(self, *, detail: bool = False) -> list[Row]:
        """Every input record's outcome. `detail` splits them by frame and by reason."""
        columns = ("frame", "outcome", "reason") if detail else ("outcome",)
        with self._database.reading() as connection:
            return relations.ledger(connection, *columns)

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _database(self) -> Database:
        """A mistyped name must not make one."""
        return Database(self.settings.db, create=False)
