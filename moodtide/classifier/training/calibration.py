"""Fit a trained network's probabilities and thresholds to the validation split, at its weights."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
import polars as pl
from msgspec.structs import replace as amend
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from moodtide.classifier.bundle import BOTH, FLAGS, OUTPUTS, Bundle, Manifest
from moodtide.classifier.cleaning import choose_steps
from moodtide.classifier.evaluation import flag_of
from moodtide.classifier.inference import Classifier, decide
from moodtide.classifier.recipe import Recipe
from moodtide.classifier.training.export import export_network
from moodtide.classifier.training.network import FULL, QUICK
from moodtide.records import LABELS, ErrorRates, Syndrome

# A flag is reported only if it is right more often than not, on enough examples to tell.
FLAG_F1_MIN, FLAG_EXAMPLES_MIN = 0.5, 25
_THRESHOLDS = np.linspace(0.05, 0.95, 19)
_SHRINKAGE = 2.0  # pulls the calibration towards no change, which a small split needs

_Column = NDArray[Any]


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
    labels = validation["label"].replace_strict(LABELS, range(len(LABELS))).to_numpy()
    unsettled = raw_bundle(network, tokens, replace(recipe, settle_below=0))
    _rescale(network, *_temperature(Classifier(unsettled).probabilities(texts), labels, weight))

    bundle = raw_bundle(network, tokens, recipe)
    outputs = Classifier(bundle).probabilities(texts)
    positive, confidence = labels > 0, 1 - outputs[:, 0]
    threshold, _ = best_threshold(positive, confidence, weight)
    flag_thresholds = {}
    for flag in FLAGS:
        truth = flag_of(validation, flag)
        known = ~np.isnan(truth)
        if np.nansum(truth) >= FLAG_EXAMPLES_MIN:
            chances = outputs[known, OUTPUTS.index(flag)]
            at, f1 = best_threshold(truth[known] > 0, chances, weight[known])
            # The second syndrome counts towards alerts, so it must be likelier than not.
            at = max(at, 0.5) if flag == BOTH else at
            flag_thresholds |= {flag: at} if f1 >= FLAG_F1_MIN else {}
    manifest = amend(bundle.manifest, threshold=threshold, flag_thresholds=flag_thresholds)
    scores, has_both = decide(outputs, manifest), validation[BOTH].fill_null(False)
    truths_and_calls = {
        str(syndrome): (
            (has_both | (validation["label"] == syndrome)).to_numpy(),
            scores[syndrome].to_numpy(),
        )
        for syndrome in Syndrome
    } | {
        flag: (flag_of(validation, flag) > 0, flag_of(scores, flag) > 0)
        for flag in flag_thresholds.keys() - {BOTH}
    }
    overall = _error_rates(positive, confidence >= threshold, weight)
    measured = amend(
        manifest,
        sensitivity=overall.sensitivity,
        specificity=overall.specificity,
        error_rates={
            name: _error_rates(truth, called, weight)
            for name, (truth, called) in sorted(truths_and_calls.items())
            if truth.any() and not truth.all()
        },
    )
    return replace(bundle, manifest=measured)


def _error_rates(truth: _Column, called: _Column, weight: _Column) -> ErrorRates:
    sides = truth, ~truth
    right = (np.average((called == truth)[side], weights=weight[side]) for side in sides)
    sizes = (weight[side].sum() ** 2 / (weight[side] ** 2).sum() for side in sides)  # Kish's
    return ErrorRates(*(round(float(figure), 4) for figure in (*right, *sizes)))


def best_threshold(truth: _Column, scores: _Column, weight: _Column) -> tuple[float, float]:
    """The threshold and its F1. Neighbours are averaged, so that no lucky post chooses it."""
    called = scores >= _THRESHOLDS[:, None]
    f1 = 2 * (called & truth) @ weight / (called @ weight + truth @ weight)
    smoothed = np.convolve(np.pad(f1, 2, mode="edge"), np.ones(5) / 5, mode="valid")
    best = np.argmax(smoothed - 1e-6 * abs(_THRESHOLDS - 0.5))  # of equals, the middle one
    return round(float(_THRESHOLDS[best]), 2), float(f1[best])


def _temperature(outputs: _Column, labels: _Column, weight: _Column) -> tuple[float, _Column]:
    """The scale and the offsets of the labels' logits that maximise the likelihood."""
    logits = np.log(np.maximum(outputs[:, : len(LABELS)], 1e-12))

    def loss(change: _Column) -> float:
        fitted = log_softmax(np.exp(change[0]) * logits + change[1:], axis=1)
        likelihood = fitted[np.arange(len(labels)), labels] @ weight / weight.mean()
        return float(_SHRINKAGE * change @ change - likelihood)

    change = minimize(loss, np.zeros(1 + len(LABELS))).x
    return float(np.exp(change[0])), change[1:]


def _rescale(network: keras.Model, scale: float, offsets: _Column) -> None:
    for head in map(network.get_layer, (FULL, QUICK)):
        kernel, bias = head.get_weights()
        head.set_weights([kernel * scale, bias * scale + np.pad(offsets, (0, len(FLAGS)))])
