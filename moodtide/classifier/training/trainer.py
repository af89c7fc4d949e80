"""From labelled examples to a saved bundle."""

from pathlib import Path

import keras
import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve

from moodtide.classifier.bundle import Bundle, Manifest
from moodtide.classifier.cleaning import DUPLICATES, choose_steps, clean
from moodtide.classifier.evaluation import evaluate
from moodtide.classifier.inference import Classifier
from moodtide.classifier.recipe import Recipe
from moodtide.classifier.training.card import write_card
from moodtide.classifier.training.export import export_network
from moodtide.classifier.training.fitting import Targets, batches, fit
from moodtide.classifier.training.glove import glove_embedding
from moodtide.classifier.training.lexicon import learn_vocabulary
from moodtide.classifier.training.network import build_network
from moodtide.classifier.training.split import is_held_out
from moodtide.errors import MoodtideError
from moodtide.records import LABELS

_BACKGROUND_PER_EXAMPLE = 2  # more would teach the model that nearly everything is normal


def train(
    examples: pl.DataFrame, background: pl.DataFrame | None, recipe: Recipe, out: Path
) -> Bundle:
    keras.utils.set_random_seed(recipe.seed)
    steps = choose_steps(recipe.cleaning)
    if background is not None:
        unlabelled = background.join(examples, on="text", how="anti", maintain_order="left")
        wanted = min(len(unlabelled), _BACKGROUND_PER_EXAMPLE * len(examples))
        examples = pl.concat([examples, unlabelled.sample(wanted, seed=recipe.seed)])
    held_out = is_held_out(examples)
    training, validation = examples.filter(~held_out), examples.filter(held_out)
    for name, part in ("training", training), ("validation", validation):
        if (part["label"] == "normal").n_unique() < 2:
            raise MoodtideError(
                f"too few examples: the {name} split needs both normal and positive posts, "
                "and validation takes a tenth of the authors"
            )
    training, validation = (_cleaned(part, steps) for part in (training, validation))
    if DUPLICATES in steps:
        training = training.filter(
            pl.col("cleaned").is_first_distinct(),
            pl.col("cleaned").str.strip_chars() != "",
            ~pl.col("cleaned").is_in(validation["cleaned"].implode()),
        )

    vocabulary = learn_vocabulary(
        training["cleaned"].to_list(), training["author_id"], recipe.words
    )
    embedding = (
        glove_embedding(recipe.glove, vocabulary.tokens, recipe.seed) if recipe.glove else None
    )
    network = build_network(recipe, len(vocabulary.tokens), embedding)
    seen, unseen = (
        batches(vocabulary, part["cleaned"].to_list(), _targets(part), recipe)
        for part in (training, validation)
    )
    fit(network, seen, unseen, recipe)

    onnx = export_network(network, recipe)

    def bundle_with(threshold: float, sensitivity: float = 0, specificity: float = 0) -> Bundle:
        manifest = Manifest(
            architecture=recipe.architecture,
            cleaning=steps,
            stride=recipe.stride,
            threshold=threshold,
            sensitivity=sensitivity,
            specificity=specificity,
        )
        return Bundle(manifest, onnx, vocabulary.tokens)

    texts = validation["text"].to_list()
    threshold = _best_threshold(validation, Classifier(bundle_with(0.5)).score(texts))
    measures = evaluate(validation, Classifier(bundle_with(threshold)).score(texts))
    figures = {measure.measure: measure.value or 0 for measure in measures}
    bundle = bundle_with(threshold, figures["sensitivity"], figures["specificity"])
    bundle.save(out, write_card(bundle, training, {"Validation": measures}))
    return bundle


def _cleaned(examples: pl.DataFrame, steps: tuple[str, ...]) -> pl.DataFrame:
    return examples.with_columns(cleaned=pl.Series(clean(examples["text"].to_list(), steps)))


def _targets(examples: pl.DataFrame) -> Targets:
    return np.column_stack([examples["label"] == label for label in LABELS]).astype(np.float32)


def _best_threshold(examples: pl.DataFrame, scores: pl.DataFrame) -> float:
    precision, recall, thresholds = precision_recall_curve(
        examples["label"] != "normal", 1 - scores["p_normal"], sample_weight=examples["weight"]
    )
    f1 = precision * recall / np.maximum(precision + recall, 1e-9)
    return round(float(thresholds[f1[:-1].argmax()]), 4)
