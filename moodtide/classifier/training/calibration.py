"""Fit a trained network's probabilities to the validation split, at its weights."""

from dataclasses import replace

import keras
import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import log_softmax

from moodtide.classifier.bundle import FLAGS, Bundle, Manifest
from moodtide.classifier.cleaning import choose_steps
from moodtide.classifier.evaluation import Column, label_indices
from moodtide.classifier.inference import Classifier
from moodtide.classifier.recipe import Recipe
from moodtide.classifier.training.export import export_network
from moodtide.classifier.training.network import FULL, QUICK
from moodtide.classifier.training.thresholds import with_thresholds
from moodtide.records import LABELS

_SHRINKAGE = 2.0  # pulls the calibration towards no change, which a small split needs


def raw_bundle(network: keras.Model, tokens: list[str], recipe: Recipe) -> Bundle:
    steps = choose_steps(recipe.cleaning)
    manifest = Manifest(
        architecture=recipe.architecture, cleaning=steps, stride=recipe.stride, threshold=0.5
    )
    return Bundle(manifest, export_network(network, recipe), tokens)


def calibrated_bundle(
    network: keras.Model, tokens: list[str], validation: pl.DataFrame, recipe: Recipe
) -> Bundle:
    """Also calibrates `network`, in place."""
    texts, weight = validation["text"].to_list(), validation["weight"].to_numpy()
    labels = label_indices(validation)
    unsettled = raw_bundle(network, tokens, replace(recipe, settle_below=0))
    _rescale(network, *_temperature(Classifier(unsettled).probabilities(texts), labels, weight))
    return with_thresholds(raw_bundle(network, tokens, recipe), validation)


def _temperature(outputs: Column, labels: Column, weight: Column) -> tuple[float, Column]:
    """The scale and the offsets of the labels' logits that maximise the likelihood."""
    logits = np.log(np.maximum(outputs[:, : len(LABELS)], 1e-12))

    def loss(change: Column) -> float:
        fitted = log_softmax(np.exp(change[0]) * logits + change[1:], axis=1)
        likelihood = fitted[np.arange(len(labels)), labels] @ weight / weight.mean()
        return float(_SHRINKAGE * change @ change - likelihood)

    change = minimize(loss, np.zeros(1 + len(LABELS))).x
    return float(np.exp(change[0])), change[1:]


def _rescale(network: keras.Model, scale: float, offsets: Column) -> None:
    for head in map(network.get_layer, (FULL, QUICK)):
        kernel, bias = head.get_weights()
        head.set_weights([kernel * scale, bias * scale + np.pad(offsets, (0, len(FLAGS)))])
