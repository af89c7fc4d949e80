"""Distil the teacher into the CNN + BiGRU that ships."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.decomposition import PCA

from modelling.corpus import STREAM, UNLABELLED_COLUMNS
from moodtide.classifier.recipe import Recipe
from moodtide.classifier.training.trainer import fit_hybrid, with_targets
from moodtide.records import LABELS

RECIPE = Recipe(
    cleaning="uppercase,contractions,repeated_letters",
    embedding_size=128,
    filters=128,
    units=64,
    dropout=0.15,
    epochs=5,
    batch_size=128,
    learning_rate=0.003,
)
_TEMPERATURE = 2.0  # softer targets say more about what the teacher nearly chose
_LABEL_SMOOTHING = 0.06  # makes a hard label about as sure as the softened teacher ever is
_LABELLED_REPEATS = 2
_ORDINARY_POSTS = 30_000
_EMBEDDING_SPREAD = 0.7  # large beside Adam's steps, so that rare words keep their meaning
_TEACHER_EDGES, _STUDENT_EDGES = (0.05, 0.5, 0.9), (0.1, 0.3, 0.6)

Matrix = NDArray[np.float32]


def probabilities(logits: Matrix, temperature: float = 1) -> Matrix:
    labels, flags = np.hsplit(logits, [len(LABELS)])
    return np.hstack([softmax(labels / temperature, axis=1), expit(flags)])


def lessons(
    labelled: pl.DataFrame, asked: pl.DataFrame, logits: Matrix, plain: pl.DataFrame
) -> pl.DataFrame:
    """All that the student learns from, with its `targets`."""

    def smoothed(examples: pl.DataFrame) -> pl.DataFrame:
        targets = with_targets(examples)["targets"].to_numpy().copy()
        targets[:, : len(LABELS)] += _LABEL_SMOOTHING * (
            1 / len(LABELS) - targets[:, : len(LABELS)]
        )
        return examples.with_columns(targets=targets)

    in_stream = pl.col("source") == STREAM
    ordinary = plain.filter(~in_stream).sample(_ORDINARY_POSTS, seed=0)
    unasked = pl.concat([plain.filter(in_stream), ordinary]).with_columns(
        label=pl.lit("normal"), both=False, symptoms=pl.lit(None, pl.Int64)
    )
    parts = [
        *[smoothed(labelled)] * _LABELLED_REPEATS,
        asked.with_columns(targets=probabilities(logits, _TEMPERATURE)),
        smoothed(unasked),
    ]
    return pl.concat([part.select(*UNLABELLED_COLUMNS, "targets") for part in parts])


def distil(
    taught: pl.DataFrame,
    validation: pl.DataFrame,
    word_vectors: Callable[[list[str]], Matrix],
    folder: Path,
) -> tuple[keras.Model, list[str]]:
    """The network and its tokens, from `folder` if an earlier run left them there."""

    def embed(tokens: list[str]) -> Matrix:
        reduction = PCA(RECIPE.embedding_size, whiten=True, random_state=0)
        return np.asarray(
            _EMBEDDING_SPREAD * reduction.fit_transform(word_vectors(tokens)), np.float32
        )

    saved_network, saved_tokens = folder / "student.keras", folder / "student.txt"
    if not saved_tokens.exists():
        network, tokens = fit_hybrid(taught, with_targets(validation), RECIPE, embed)
        network.save(saved_network)
        saved_tokens.write_text("\n".join(tokens), encoding="utf-8")
    return keras.saving.load_model(saved_network, compile=False), saved_tokens.read_text(
        "utf-8"
    ).split()


def stream_weights(ours: tuple[Matrix, Matrix], theirs: tuple[Matrix, Matrix]) -> NDArray[Any]:
    """Weights under which examples chosen for being hard stand for the stream.

    Each pair is the teacher's and the student's outputs: on the examples, and on a sample of the
    stream. The examples were chosen on their text alone, so it is enough to match those two scores.
    """

    def cells(teacher: Matrix, student: Matrix) -> NDArray[Any]:
        row, column = (
            np.digitize(1 - teacher[:, 0], _TEACHER_EDGES),
            np.digitize(1 - student[:, 0], _STUDENT_EDGES),
        )
        return np.asarray(row * (len(_STUDENT_EDGES) + 1) + column)

    own, wanted = cells(*ours), cells(*theirs)
    size = (len(_TEACHER_EDGES) + 1) * (len(_STUDENT_EDGES) + 1)
    have, want = (np.bincount(found, minlength=size) + 1 for found in (own, wanted))
    return np.asarray((want / want.sum() / (have / have.sum()))[own])
