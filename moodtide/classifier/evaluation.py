"""Measure a classifier's scores against labelled examples."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn import metrics

from moodtide.classifier.bundle import BOTH
from moodtide.records import LABELS, SYMPTOM_BITS

_RESAMPLES = 200
Column = NDArray[Any]


@dataclass(frozen=True)
class Measure:
    """A figure with its 95% bootstrap interval. All are None where the examples cannot give it."""

    measure: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    resampled: tuple[float, ...] = field(default=(), repr=False)


def measure(
    name: str, metric: Callable[..., float], truth: Column, guess: Column, weight: Column
) -> Measure:
    """Resampling is a reweighting: each example counts as often as it was drawn."""
    if len(np.unique(truth)) < 2:
        return Measure(name)
    random = np.random.default_rng(0)
    draws = (np.bincount(random.integers(len(truth), size=len(truth)), minlength=len(truth))
             for _ in range(_RESAMPLES))  # fmt: skip
    resampled = [
        metric(truth, guess, sample_weight=weight * drawn)
        for drawn in draws
        if len(np.unique(truth[drawn > 0])) > 1
    ]
    figures = metric(truth, guess, sample_weight=weight), *np.percentile(resampled, [2.5, 97.5])
    value, low, high = np.round(figures, 4).tolist()
    return Measure(name, value, low, high, tuple(resampled))


def difference(before: Measure, after: Measure) -> Measure:
    """On the same examples. The resamples are the same too, so the interval is a paired one."""
    if before.value is None or after.value is None:
        return Measure(before.measure)
    low, high = np.percentile(np.subtract(after.resampled, before.resampled), [2.5, 97.5])
    return Measure(before.measure, *np.round([after.value - before.value, low, high], 4).tolist())


def evaluate(
    examples: pl.DataFrame, scores: pl.DataFrame, flags: Iterable[str] = ()
) -> list[Measure]:
    """Unless it names a class, a measure is for positive (either syndrome) against normal."""
    weight = examples["weight"].to_numpy()
    truth, guess = label_indices(examples), label_indices(scores)
    positive, called = truth > 0, guess > 0
    confidence = 1 - scores["p_normal"].to_numpy()
    f1 = partial(metrics.f1_score, zero_division=0)
    precision = partial(metrics.precision_score, zero_division=0)
    macro_f1 = partial(f1, average="macro", labels=np.unique(truth))
    return [
        measure("f1", f1, positive, called, weight),
        measure("precision", precision, positive, called, weight),
        measure("sensitivity", metrics.recall_score, positive, called, weight),
        measure("specificity", metrics.recall_score, ~positive, ~called, weight),
        measure("auc", metrics.roc_auc_score, positive, confidence, weight),
        measure("brier", metrics.brier_score_loss, positive, confidence, weight),
        measure("accuracy", metrics.accuracy_score, truth, guess, weight),
        measure("macro_f1", macro_f1, truth, guess, weight),
        *(
            measure(f"f1_{label}", f1, truth == index, guess == index, weight)
            for index, label in enumerate(LABELS)
        ),
        *(
            measure(f"f1_{flag}", f1, flag_of(examples, flag), flag_of(scores, flag), weight)
            for flag in flags
            if examples[BOTH if flag == BOTH else "symptoms"].null_count() == 0
        ),
    ]


def label_indices(rows: pl.DataFrame) -> Column:
    """Each label's place in `LABELS`, so that 0 is normal."""
    return rows["label"].replace_strict(LABELS, range(len(LABELS))).to_numpy()


def flag_of(rows: pl.DataFrame, flag: str) -> Column:
    """Of examples or of scores. NaN where an example does not say."""
    column = pl.col(BOTH) if flag == BOTH else (pl.col("symptoms") & SYMPTOM_BITS[flag]) != 0
    return rows.select(column.cast(pl.Float32)).to_series().to_numpy()
