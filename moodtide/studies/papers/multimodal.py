"""BlueMemo: text, objects and colours, fused."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodtide.classifier.cleaning import clean
from moodtide.classifier.vocabulary import TOKENS_MAX
from moodtide.studies import images, plots, splits
from moodtide.studies.author_views import author_views
from moodtide.studies.data import by_author, merged_by_author
from moodtide.studies.fusion import fit_fusion
from moodtide.studies.harness import Arrays, Study
from moodtide.studies.metrics import figures
from moodtide.studies.report import Section
from moodtide.studies.splits import Numbers
from moodtide.studies.transformer import Transformer

_ENCODER = "google-bert/bert-base-uncased"
_FOLDS = 5
_POSTS_PER_AUTHOR, _QUICK_POSTS_PER_AUTHOR = 100, 5  # the latest
_IMAGES_PER_STEP = 200
_SELF_REPORT = (
    r"(?is)\bdiagnosed\b.{0,60}(?:depress|\bmdd\b)"
    r"|\bi (?:have|suffer from) (?:\w+ )?depression|\bi(?:.?m| am) (?:\w+ )?depressed"
)
_TEXT, _OBJECTS, _COLOURS = "text", "objects", "colours"
_AUTHOR = "author_id"


def run(study: Study) -> Iterator[Section]:
    plan, of_authors = study.plan, by_author(study.data)
    posts = study.data.sort("time", maintain_order=True)
    if of_authors:
        latest = _QUICK_POSTS_PER_AUTHOR if plan.quick else _POSTS_PER_AUTHOR
        posts = before_self_reports(posts).group_by(_AUTHOR, maintain_order=True).tail(latest)
    classes = sorted(set(posts["label"]), key=lambda label: (label != "normal", label))
    truth = posts["label"].replace_strict(classes, range(len(classes))).to_numpy()
    units = merged_by_author(posts) if of_authors else posts
    folds = splits.folds(units, units["label"].to_numpy(), plan.folds_or(_FOLDS), plan.seed)
    features = _features(study, posts)
    colours, judged = features.get(_COLOURS), np.ones(len(posts), bool)
    if of_authors:  # each post stands for its author so far, and the last one is judged
        folds = posts[_AUTHOR].replace_strict(units[_AUTHOR], folds).to_numpy()
        features = {name: _running_means(values, posts) for name, values in features.items()}
        judged = posts[_AUTHOR].is_last_distinct().to_numpy()

    def fit(train: Numbers, test: Numbers) -> Arrays:
        train, scores = train[judged[train]], {}
        for names in (c for n in range(len(features)) for c in combinations(features, n + 1)):
            seen, unseen = (
                [np.nan_to_num(features[m][rows]) for m in names] for rows in (train, test)
            )
            scores[" + ".join(names)] = fit_fusion(seen, truth[train], len(classes), plan.seed)(
                unseen
            )
        return scores

    scores = study.cross_validate("fusion", folds, fit)
    final = {name: scored[judged] for name, scored in scores.items()}
    counts = zip(classes, np.bincount(truth[judged]), strict=True)
    yield Section(
        "Ablation by modality",
        f"The task is the data's own labels, on {len(units):,} "
        f"{'authors' if of_authors else 'posts'}: "
        f"{', '.join(f'{count:,} {label}' for label, count in counts)}. "
        "Precision, recall, F1 and AUC are macro averages."
        + of_authors
        * " Only posts before an author's first self-report are read.",
        [{"modalities": name} | figures(truth[judged], scored) for name, scored in final.items()],
        plots.confusions(truth[judged], final, classes),
    )
    if classes[0] == "normal":
        risks = {name: 1 - scores[name][:, 0] for name in (*features, " + ".join(features))}
        yield from author_views(posts, risks, colours)


def before_self_reports(posts: pl.DataFrame) -> pl.DataFrame:
    """`posts` is in time order. The report gave its author the label, so it must not be read."""
    reports = pl.col("text").str.contains(_SELF_REPORT) & (pl.col("label") != "normal")
    return posts.filter(reports.cum_sum().over(_AUTHOR) == 0)


def _features(study: Study, posts: pl.DataFrame) -> Arrays:
    """A row for each post. One with no image has NaN for objects and colours."""
    (checkpoint, *_), plan = study.plan.checkpoints or [_ENCODER], study.plan

    def encode(texts: list[str]) -> Arrays:
        distinct, rows = np.unique(np.array(texts, object), return_inverse=True)
        encoder = Transformer(checkpoint, 2, plan.tokens_or(TOKENS_MAX), batch=64)
        return {"vectors": encoder.vectors(distinct.tolist())[rows]}

    def look_at(names: pl.Series) -> Arrays:
        colours = [images.histograms(image) for image in images.open_images(plan.data, names)]
        words = images.object_words(images.open_images(plan.data, names))
        return {_COLOURS: np.array(colours), _OBJECTS: np.array(list(words))}

    def spread(values: NDArray[Any]) -> NDArray[np.float32]:
        every = np.full((len(posts), values.shape[1]), np.nan, np.float32)
        every[posts["image"].is_not_null()] = values
        return every

    names = posts["image"].drop_nulls()
    parts = [
        study.step(f"images from {at + 1:,}", partial(look_at, names.slice(at, _IMAGES_PER_STEP)))
        for at in range(0, len(names), _IMAGES_PER_STEP)
    ]
    texts = clean(posts["text"].to_list(), ())
    features = {_TEXT: study.step(_TEXT, partial(encode, texts))["vectors"]}
    if parts:
        words = [str(found) for part in parts for found in part[_OBJECTS]]
        features[_OBJECTS] = spread(study.step(_OBJECTS, partial(encode, words))["vectors"])
        features[_COLOURS] = spread(np.vstack([part[_COLOURS] for part in parts]))
    return features


def _running_means(values: NDArray[np.float32], posts: pl.DataFrame) -> NDArray[np.float32]:
    means = np.empty_like(values)
    for rows in posts.with_row_index().group_by(_AUTHOR).agg("index")["index"]:
        own = values[rows]
        means[rows] = np.nancumsum(own, axis=0) / np.maximum(np.cumsum(~np.isnan(own), axis=0), 1)
    return means
