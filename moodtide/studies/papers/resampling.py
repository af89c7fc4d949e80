"""Five classifiers on stemmed TF-IDF: imbalanced, oversampled and undersampled."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import keras
import numpy as np
import polars as pl
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from moodtide.errors import MoodtideError
from moodtide.records import Row
from moodtide.studies import plots, splits
from moodtide.studies.data import label_numbers
from moodtide.studies.exports import linear
from moodtide.studies.harness import Arrays, Study
from moodtide.studies.metrics import figures
from moodtide.studies.plan import Plan
from moodtide.studies.report import Section
from moodtide.studies.splits import Numbers
from moodtide.studies.words import content_words, stem

_FOLDS, _EPOCHS = 5, 5
_TERMS_MAX, _TERMS_PER_POST = 5_000, 24
_UNITS, _BATCH = 32, 128
_NEIGHBOURS = 5
_RULE = 'contains "depress"'


def run(study: Study) -> Iterator[Section]:
    plan, data = study.plan, study.data
    truth, texts = label_numbers(data) > 0, pl.Series(content_words(data["text"], stem))
    folds = splits.folds(data, truth, plan.folds_or(_FOLDS), plan.seed)
    samplers = {
        "imbalanced": FunctionSampler(),
        "SMOTE": SMOTE(k_neighbors=_NEIGHBOURS, random_state=plan.seed),
        "undersampled": RandomUnderSampler(random_state=plan.seed),
    }
    by_rule = data["text"].str.contains("(?i)depress").to_numpy().astype(float)
    rows: list[Row] = [{"model": _RULE, "sampling": "no training"} | figures(truth, by_rule)]
    for name, sampler in samplers.items():
        scores = study.cross_validate(name, folds, partial(_fit, texts, truth, sampler, plan))
        rows += [
            {"model": model, "sampling": name} | figures(truth, scores[model]) for model in scores
        ]
    rows[1:] = sorted(rows[1:], key=lambda row: row["model"])
    yield Section(
        "Models",
        f"{len(truth):,} posts, {truth.sum():,} of them positive, in {folds.max() + 1} folds. Only "
        "the training folds are resampled. Where the rule does well, the labels are the keyword.",
        rows,
        plots.bars({f"{row['model']}, {row['sampling']}": row["f1"] for row in rows}, "F1"),
    )
    if study.export:
        linear.export(data, study.export)


def _fit(
    texts: pl.Series,
    truth: NDArray[np.bool_],
    sampler: Any,
    plan: Plan,
    train: Numbers,
    test: Numbers,
) -> Arrays:
    if np.bincount(truth[train], minlength=2).min() <= _NEIGHBOURS:
        raise MoodtideError(f"too few examples: SMOTE needs over {_NEIGHBOURS} of each label")
    terms = TfidfVectorizer(max_features=_TERMS_MAX, dtype=np.float32)
    seen, labels = sampler.fit_resample(terms.fit_transform(texts[train]), truth[train])
    unseen = terms.transform(texts[test])
    models = {
        "decision tree": DecisionTreeClassifier(random_state=plan.seed),
        "KNN": KNeighborsClassifier(_NEIGHBOURS),
        "logistic regression": LogisticRegression(max_iter=1_000),
    }
    scores = {name: m.fit(seen, labels).predict_proba(unseen)[:, 1] for name, m in models.items()}

    def svm(known: Any, unknown: Any) -> NDArray[Any]:
        margins = LinearSVC(random_state=plan.seed).fit(known, labels).decision_function(unknown)
        return np.asarray(expit(margins))

    lstm = _fit_lstm(seen, labels, plan)
    (known, _), (unknown, by_lstm) = (
        lstm.predict(_as_sequences(rows), batch_size=8 * _BATCH, verbose=0)
        for rows in (seen, unseen)
    )
    return scores | {
        "SVM": svm(seen, unseen),
        "LSTM": by_lstm[:, 0],
        "LSTM + SVM": svm(known, unknown),
    }


def _fit_lstm(rows: Any, labels: NDArray[np.bool_], plan: Plan) -> keras.Model:
    """The model that it returns gives the last state, and the probability of a positive."""
    keras.utils.set_random_seed(plan.seed)
    layers = keras.layers
    terms, weights = (
        keras.Input((_TERMS_PER_POST,), dtype="int32"),
        keras.Input((_TERMS_PER_POST, 1)),
    )
    state = layers.LSTM(_UNITS)(layers.Embedding(rows.shape[1], _UNITS)(terms) * weights)
    positive = layers.Dense(1, "sigmoid")(layers.Dropout(0.3)(state))
    network = keras.Model([terms, weights], positive)
    network.compile(keras.optimizers.Adam(0.003), "binary_crossentropy", jit_compile=False)
    network.fit(_as_sequences(rows), labels, _BATCH, plan.epochs_or(_EPOCHS), verbose=0)
    return keras.Model([terms, weights], [state, positive])


def _as_sequences(rows: Any) -> list[NDArray[Any]]:
    """A row that SMOTE made has no word order, so an LSTM reads its terms, the heaviest last."""
    terms = np.zeros((rows.shape[0], _TERMS_PER_POST), np.int32)
    weights = np.zeros((*terms.shape, 1), np.float32)
    for row, (start, stop) in enumerate(zip(rows.indptr, rows.indptr[1:], strict=False)):
        heaviest = start + np.argsort(rows.data[start:stop])[-_TERMS_PER_POST:]
        places = slice(_TERMS_PER_POST - len(heaviest), None)
        terms[row, places], weights[row, places, 0] = rows.indices[heaviest], rows.data[heaviest]
    return [terms, weights]
