"""Six CNN + recurrent hybrids, and labelling by the query that found a post."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator

from moodtide.classifier.cleaning import clean
from moodtide.classifier.recipe import Architecture, Recipe
from moodtide.classifier.training import trainer
from moodtide.classifier.training.fitting import predict
from moodtide.classifier.training.split import require_both_sides
from moodtide.ingest.query_packs import load_packs
from moodtide.records import LABELS
from moodtide.studies import plots
from moodtide.studies.data import label_numbers, posts_in, read_labelled
from moodtide.studies.exports import require_post_labels
from moodtide.studies.harness import Arrays, Study
from moodtide.studies.metrics import figures, rounded
from moodtide.studies.report import Section
from moodtide.studies.splits import TEST, TRAINING, VALIDATION, groups, three_way

_EPOCHS = 20
_LEARNING_RATES = 0.001, 0.0005, 0.0001
_QUERIES = {"normal": "normal", "depression": "depressed", "anxiety": "anxious"}
_KEYWORD_POSTS_MIN = 10  # in each part of the split
_READ, _KEYWORD, _OUTSIDE, _VALIDATION = "read labels", "keyword labels", "outside", "validation"
_PART = pl.col("part")

Tests = Mapping[str, pl.DataFrame]


def run(study: Study) -> Iterator[Section]:
    plan = study.plan
    if study.export:
        require_post_labels(study.data)
    label_numbers(study.data)
    read, found = _split(study)
    tests = {_READ: read.filter(_PART == TEST), _VALIDATION: read.filter(_PART == VALIDATION)}
    if min((found["part"] == part).sum() for part in (VALIDATION, TEST)) >= _KEYWORD_POSTS_MIN:
        tests[_KEYWORD] = found.filter(_PART == TEST)
    if plan.outside:
        tests[_OUTSIDE] = _outside(read_labelled(plan.outside), read)
    paper = Recipe(
        cleaning="paper",
        glove=plan.glove,
        epochs=plan.epochs_or(_EPOCHS),
        learning_rate=_LEARNING_RATES[0],
        seed=plan.seed,
    )
    recipes = {str(kind): replace(paper, architecture=kind) for kind in Architecture} | {
        kind.cell: replace(paper, architecture=kind, convolves=False)
        for kind in (Architecture.CNN_LSTM, Architecture.CNN_GRU)
    }

    def fitted(recipe: Recipe, name: str = _READ, examples: pl.DataFrame = read) -> Arrays:
        model = recipe.architecture if recipe.convolves else recipe.architecture.cell
        step = f"{model} at {recipe.learning_rate} on {name}"
        return study.step(step, lambda: _fit(examples, recipe, tests))

    def validation_accuracy(recipe: Recipe) -> float:
        guesses = fitted(recipe)[_VALIDATION].argmax(axis=1)
        return rounded(np.mean(guesses == label_numbers(tests[_VALIDATION])))

    yield _data_section(read)
    models = {name: fitted(recipe) for name, recipe in recipes.items()}
    yield from _model_sections(models, tests)

    best = max((recipes[kind] for kind in Architecture), key=validation_accuracy)
    grid = [replace(best, learning_rate=rate) for rate in _LEARNING_RATES]
    winner, truth = max(grid, key=validation_accuracy), label_numbers(tests[_READ])
    yield Section(
        "Learning rates",
        f"For {best.architecture}, which validated best. The winner is {winner.learning_rate}.",
        [
            {"rate": str(r.learning_rate), "validation_accuracy": validation_accuracy(r)}
            | figures(truth, fitted(r)[_READ])
            for r in grid
        ],
    )

    rows = []
    for number, label in enumerate(LABELS[1:], 1):
        pair = read.filter(pl.col("label").is_in(["normal", label]))
        tested = np.isin(truth, [0, number])
        if set(pair.filter(pl.col("label") == label)["part"]) == {TRAINING, VALIDATION, TEST}:
            binary = fitted(winner, f"normal and {label}", pair)
            for name, model in ("three-class", fitted(winner)), ("binary", binary):
                normal, other = model[_READ][tested][:, [0, number]].T
                found_figures = figures(truth[tested] > 0, other / (normal + other))
                rows.append({"task": f"{label} or normal", "model": name} | found_figures)
    yield Section("Three classes against two", "Both are tested on the same posts.", rows)

    if _KEYWORD in tests:
        trained = {_KEYWORD: fitted(winner, _KEYWORD, found), _READ: fitted(winner)}
        yield Section(
            "Keyword labels against read labels",
            f"{len(found):,} posts have a phrase of exactly one of the paper's three queries, "
            "and take that query's label. Read labels are those of the data file.",
            [
                {"trained_on": source, "tested_on": name, "posts": len(tests[name])}
                | figures(label_numbers(tests[name]), model[name])
                for source, model in trained.items()
                for name in trained
            ],
        )
    else:
        note = "Not run: too few posts have a phrase of the paper's queries. Give more --posts."
        yield Section("Keyword labels against read labels", note)
    if study.export:
        trainer.train(study.data, None, winner, study.export)


def keyword_labels(posts: pl.DataFrame) -> pl.DataFrame:
    """The posts that exactly one of the paper's queries would find, with its label."""
    plain = pl.Series(clean(posts["text"].to_list(), ("uppercase", "contractions", "whitespace")))
    packs = load_packs(list(_QUERIES.values())).values()
    found = np.column_stack(
        [
            plain.str.contains(rf"\b(?:{'|'.join(map(re.escape, pack.phrases)).lower()})\b")
            for pack in packs
        ]
    )
    labels = pl.Series(list(_QUERIES)).gather(found.argmax(axis=1))
    return posts.with_columns(label=labels).filter(found.sum(axis=1) == 1)


def _split(study: Study) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The read and the keyword examples, split together, so that each can test the other."""
    columns = "text", "author_id"
    pool = pl.concat([study.data.select(columns), posts_in(study.plan.posts).select(columns)])
    found = keyword_labels(pool).unique("text", maintain_order=True).with_columns(source=pl.lit(""))
    found = found.sample(min(len(found), len(study.data)), seed=study.plan.seed)
    both = pl.concat([study.data, found], how="diagonal").with_columns(
        pl.lit(None, pl.Boolean).alias("both"), symptoms=pl.lit(None, pl.Int64)
    )
    both = both.with_columns(part=three_way(both, study.plan.seed))
    read = both.head(len(study.data))
    for name, part in ("training", TRAINING), ("validation", VALIDATION), ("test", TEST):
        require_both_sides(read.filter(part == _PART), name)
    return read, both.slice(len(study.data))


def _outside(outside: pl.DataFrame, read: pl.DataFrame) -> pl.DataFrame:
    """Without the posts that share an author or a text with the study's own."""
    grouped = groups(pl.concat([outside, read], how="diagonal"))
    unseen = outside.filter(~np.isin(grouped[: len(outside)], grouped[len(outside) :]))
    require_both_sides(unseen, "outside")
    return unseen


def _fit(examples: pl.DataFrame, recipe: Recipe, tests: Tests) -> Arrays:
    training, validation = (
        trainer.with_targets(examples.filter(part == _PART)) for part in (TRAINING, VALIDATION)
    )
    network, tokens = trainer.fit_hybrid(training, validation, recipe)
    curves = {name: np.array(losses) for name, losses in network.history.history.items()}
    return curves | {
        name: predict(network, tokens, posts["text"].to_list(), recipe)
        for name, posts in tests.items()
    }


def _data_section(read: pl.DataFrame) -> Section:
    labels = [label for label in LABELS if label in read["label"]]
    figure, each = plots.panels(labels)
    rows = []
    for label, axes in zip(labels, each, strict=True):
        posts = read.filter(label=label)
        plots.word_cloud(axes, posts["text"])
        sizes = np.bincount(posts["part"], minlength=3).tolist()
        rows.append(
            {"label": label} | dict(zip(("training", "validation", "test"), sizes, strict=True))
        )
    return Section("Data", rows=rows, figure=figure)


def _model_sections(models: Mapping[str, Arrays], tests: Tests) -> Iterator[Section]:
    truth = label_numbers(tests[_READ])
    scores = {name: model[_READ] for name, model in models.items()}
    yield Section(
        "Models",
        "On the test split. Precision, recall, F1 and AUC are macro averages.",
        [{"model": name} | figures(truth, scored) for name, scored in scores.items()],
        plots.confusions(truth, scores, LABELS),
    )
    figure, each = plots.panels(list(models))
    for axes, model in zip(each, models.values(), strict=True):
        losses = {"training": model["entropy"], "validation": model["val_entropy"]}
        plots.lines(
            axes, np.arange(len(model["loss"])) + 1, losses, xlabel="Epoch", ylabel="Cross-entropy"
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    yield Section(
        "Learning curves", "The epoch with the least validation loss is kept.", (), figure
    )
    if _OUTSIDE in tests:
        positive = label_numbers(tests[_OUTSIDE]) > 0
        yield Section(
            "Outside data",
            f"Positive against normal, on the {len(positive):,} posts that share no author or text "
            "with the study's data.",
            [
                {"model": name} | figures(positive, 1 - m[_OUTSIDE][:, 0])
                for name, m in models.items()
            ],
        )
