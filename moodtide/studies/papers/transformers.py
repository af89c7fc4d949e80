"""Fine-tuned transformers on an author's merged posts and on bios, against classical baselines."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from catboost import CatBoostClassifier
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from moodtide.studies import plots, splits
from moodtide.studies.data import by_author, label_numbers, merged_by_author
from moodtide.studies.exports import fine_tuned
from moodtide.studies.harness import Arrays, Study
from moodtide.studies.metrics import figures
from moodtide.studies.plan import Plan
from moodtide.studies.report import Section
from moodtide.studies.splits import Numbers
from moodtide.studies.transformer import Transformer, UnavailableError
from moodtide.studies.words import content_words, lemma

log = logging.getLogger(__name__)

_CHECKPOINTS = (
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "google-bert/bert-base-uncased",
    "mental/mental-bert-base-uncased",  # gated: it needs a Hugging Face token
    "distilbert/distilroberta-base",
)
_FOLDS, _EPOCHS, _TOKENS = 10, 5, 512
_TERMS_MAX = 3_000
_POSTS, _BIOS = "Posts", "Bios"
_TERMS: dict[str, dict[str, Any]] = {
    _POSTS: {"ngram_range": (1, 2)},
    _BIOS: {"analyzer": "char", "ngram_range": (4, 4)},
}


def run(study: Study) -> Iterator[Section]:
    plan, unavailable = study.plan, set()
    checkpoints = plan.checkpoints or _CHECKPOINTS[: 1 if plan.quick else None]
    for view, documents in _views(study.data):
        truth, texts = label_numbers(documents) > 0, documents["words"]
        folds = splits.folds(documents, truth, plan.folds_or(_FOLDS), plan.seed)
        baselines = partial(_baselines, texts, truth, view, plan.seed)
        scores = study.cross_validate(f"{view}: baselines", folds, baselines)
        for checkpoint in (name for name in checkpoints if name not in unavailable):
            try:
                fit = partial(_fine_tune, texts, truth, checkpoint, plan)
                scores[checkpoint] = study.cross_validate(f"{view}: {checkpoint}", folds, fit)["p"]
            except UnavailableError as error:
                if plan.checkpoints:
                    raise
                log.warning("%s", error)
                unavailable.add(checkpoint)
        rows = [{"model": name} | figures(truth, scored) for name, scored in scores.items()]
        yield Section(
            view,
            f"{len(truth):,} {'authors' if by_author(study.data) else 'posts'}, "
            f"{truth.sum():,} of them positive, in {folds.max() + 1} folds."
            + "".join(f" {name} could not be downloaded, and was not run." for name in unavailable),
            rows,
            plots.roc_curves(truth, scores),
        )
        if study.export and view == _POSTS:
            tuned = [row for row in rows if row["model"] in checkpoints]
            winner = max(tuned, key=lambda row: row["auc"], default={"model": checkpoints[0]})
            epochs = plan.epochs_or(_EPOCHS)
            fine_tuned.export(study.data, winner["model"], epochs, plan.seed, study.export)


def _views(data: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """The paper skips reposts and replies."""
    own = data.filter(~pl.col("text").str.contains(r"^\s*(?:RT\b|@)"))
    views = {_POSTS: merged_by_author(own) if by_author(data) else own}
    if by_author(data) and (data["bio"] != "").any():
        views[_BIOS] = merged_by_author(data).with_columns(text="bio")
    for view, documents in views.items():
        words = pl.Series(content_words(documents["text"], lemma), dtype=pl.String)
        yield view, documents.with_columns(words=words).filter(words != "")


def _baselines(
    texts: pl.Series, truth: NDArray[np.bool_], view: str, seed: int, train: Numbers, test: Numbers
) -> Arrays:
    terms = TfidfVectorizer(max_features=_TERMS_MAX, dtype=np.float32, **_TERMS[view])
    seen, unseen = terms.fit_transform(texts[train]), terms.transform(texts[test])
    models = {
        "logistic regression": LogisticRegression(C=10, max_iter=1_000),
        "CatBoost": CatBoostClassifier(
            iterations=200, depth=4, random_seed=seed, verbose=False, allow_writing_files=False
        ),
        "MLP": MLPClassifier(learning_rate_init=0.01, random_state=seed),
    }
    return {
        name: model.fit(seen, truth[train].astype(int)).predict_proba(unseen)[:, 1]
        for name, model in models.items()
    }


def _fine_tune(
    texts: pl.Series,
    truth: NDArray[np.bool_],
    checkpoint: str,
    plan: Plan,
    train: Numbers,
    test: Numbers,
) -> Arrays:
    model = Transformer(checkpoint, 2, plan.tokens_or(_TOKENS), seed=plan.seed)
    model.fit_labels(texts[train].to_list(), truth[train], plan.epochs_or(_EPOCHS))
    return {"p": softmax(model.logits(texts[test].to_list()), axis=1)[:, 1]}
