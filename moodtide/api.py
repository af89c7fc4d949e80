"""The operations behind the commands. docs/python.md describes them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from moodtide.classifier.inference import Classifier
from moodtide.classifier.recipe import Recipe
from moodtide.engine.feeding import FILE_FRAME, RejectLog, file_batches, in_chunks
from moodtide.engine.runtime import Runtime
from moodtide.engine.settings import load_settings
from moodtide.errors import MoodtideError, needs_extra
from moodtide.ingest.entries import RawPost, Reject
from moodtide.ingest.examples import read_examples
from moodtide.ingest.files import OnBytes, read_entries, require_readable, size_of
from moodtide.records import ALL_REGIONS, Source, Tally, Unit
from moodtide.storage import relations
from moodtide.storage.database import Database
from moodtide.storage.relations import Row

PathLike = Path | str
_SCORE_COLUMNS = "label", "p_normal", "p_depression", "p_anxiety", "symptoms"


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


class Monitor:
    """One database, with the key, model and rules that go with it."""

    def __init__(
        self,
        db: PathLike | None = None,
        *,
        config: PathLike | None = None,
        model: PathLike | None = None,
    ) -> None:
        self.settings = load_settings(config, db=db, model=model)
        self._runtime = Runtime(self.settings)

    def run(
        self,
        files: Iterable[PathLike] | PathLike,
        *,
        frame: str = FILE_FRAME,
        on_bytes: OnBytes | None = None,
    ) -> RunSummary:
        """Ingest, classify and aggregate the files' posts."""
        paths = [Path(file) for file in ([files] if isinstance(files, PathLike) else files)]
        for path in paths:
            size_of(path)  # a mistyped name should fail before anything is written
        runtime = self._runtime
        with runtime.database.reading() as connection:
            before = relations.standing_alert_ids(connection)
        tally: Tally = Counter()
        failures: list[str] = []
        for batch in file_batches(paths, frame, runtime.pseudonyms, failures, on_bytes):
            tally += runtime.process([batch])
        runtime.run_jobs()
        with runtime.database.reading() as connection:
            after = relations.standing_alert_ids(connection)
        outcomes: Counter[str] = Counter()
        for (outcome, _), count in tally.items():
            outcomes[outcome.value] += count
        summary = RunSummary(dict(outcomes.most_common()), len(after - before), len(after))
        if failures:
            raise IncompleteRunError(failures, summary)
        return summary

    def alerts(self, *, status: str | None = None, syndrome: str | None = None) -> list[Row]:
        with self._database.reading() as connection:
            return relations.alerts(connection, status=status, syndrome=syndrome)

    def cases(self, *, status: str | None = None, syndrome: str | None = None) -> list[Row]:
        with self._database.reading() as connection:
            return relations.cases(connection, status=status, syndrome=syndrome)

    def prevalence(
        self,
        by: str = Unit.WEEK,
        *,
        region: str | None = ALL_REGIONS,
        syndrome: str | None = None,
        frame: str | None = None,
        since: date | None = None,
        until: date | None = None,
    ) -> list[Row]:
        """Rates by `day` or `week`. `region=None` gives each region as well as their total."""
        with self._database.reading() as connection:
            if frame and frame not in (known := relations.frame_names(connection)):
                raise MoodtideError(f"no frame {frame!r}: the frames are {', '.join(known)}")
            return relations.prevalence(
                connection, Unit(by), since, until, region=region, syndrome=syndrome, frame=frame
            )

    def ledger(self, *, detail: bool = False) -> list[Row]:
        """Every input record's outcome. `detail` splits them by frame and by reason."""
        columns = ("frame", "outcome", "reason") if detail else ("outcome",)
        with self._database.reading() as connection:
            return relations.ledger(connection, *columns)

    def pseudonyms(self, source: str, author_ids: Iterable[str]) -> list[str]:
        pseudonyms = self._runtime.pseudonyms
        self._database.require_key(pseudonyms.fingerprint, self.settings.key_path)
        return [pseudonyms.author(Source(source), str(id)) for id in author_ids]

    def close(self) -> None:
        self._runtime.close()
        if database := vars(self).pop("_database", None):
            database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _database(self) -> Database:
        """For reading, which needs no key and makes no database."""
        return Database(self.settings.db, create=False)


def classify(texts: Iterable[str] | str, *, model: PathLike | None = None) -> list[Row]:
    """A row for each text: `label`, `p_normal`, `p_depression`, `p_anxiety` and `symptoms`."""
    classifier = Classifier.load(model) if model else _shipped_classifier()
    return _score_rows(classifier, [texts] if isinstance(texts, str) else list(texts))


def classify_file(file: PathLike, *, model: PathLike | None = None) -> Iterator[Row]:
    """A row for each record, in order, with its `line`. An unreadable one has only an `error`."""
    path, classifier = Path(file), Classifier.load(model)
    rejects, readable = RejectLog(path), 0
    for entries in in_chunks(read_entries(path)):
        texts = [entry.text for entry in entries if isinstance(entry, RawPost)]
        readable += len(texts)
        scores = iter(_score_rows(classifier, texts))
        for entry in entries:
            if isinstance(entry, Reject):
                rejects(entry)
                yield {"line": entry.line, **dict.fromkeys(_SCORE_COLUMNS), "error": entry.reason}
            else:
                yield {"line": entry.line, **next(scores), "error": None}
    require_readable(path, readable, rejects.first)


def evaluate(file: PathLike, *, model: PathLike | None = None) -> list[Row]:
    """Measure a model on a labelled CSV file: `measure`, `value`, and its interval."""
    from moodtide.classifier import evaluation  # scikit-learn takes a second to import

    examples = read_examples(Path(file))
    scores = Classifier.load(model).score(examples["text"].to_list())
    return [asdict(measure) for measure in evaluation.evaluate(examples, scores)]


def train(
    file: PathLike, out: PathLike, *, background: PathLike | None = None, **recipe: Any
) -> str:
    """Train a hybrid on a labelled CSV file, save its bundle in `out`, and return its version."""
    examples = read_examples(Path(file))
    ordinary = read_examples(Path(background), label="normal") if background else None
    with needs_extra("train"):
        from moodtide.classifier.training import trainer
    return trainer.train(examples, ordinary, Recipe(**recipe), Path(out)).version


@cache
def _shipped_classifier() -> Classifier:
    return Classifier.load()


def _score_rows(classifier: Classifier, texts: Sequence[str]) -> list[Row]:
    return classifier.score(texts).select(_SCORE_COLUMNS).to_dicts()
