"""Score posts with a bundle, through ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
from numpy.typing import NDArray

from moodtide.classifier.bundle import SHIPPED, Bundle
from moodtide.classifier.cleaning import clean
from moodtide.classifier.vocabulary import Vocabulary
from moodtide.errors import MoodtideError
from moodtide.records import LABELS

_TOKENS_PER_CALL = 2_048  # keeps one call's activations in the processor's cache
_DECIMALS = 6


class Classifier:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._vocabulary = Vocabulary(bundle.tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the calls are small; scale with more workers
        options.enable_mem_pattern = False  # a plan for each shape would never be used again
        try:
            self._session = onnxruntime.InferenceSession(
                bundle.network, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise MoodtideError(f"the bundle's network cannot be loaded: {error}") from error

    @classmethod
    def load(cls, folder: Path | str | None = None) -> "Classifier":
        return cls(Bundle.load(Path(folder or SHIPPED)))

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The network's outputs: a row for each text, and a column for each of `LABELS`."""
        manifest = self.bundle.manifest
        outputs = np.empty((len(texts), len(LABELS)), np.float32)
        cleaned = clean(texts, manifest.cleaning)
        for positions, ids in self._vocabulary.buckets(cleaned, manifest.stride):
            rows = _TOKENS_PER_CALL // ids.shape[1]
            for start in range(0, len(ids), rows):
                (scored,) = self._session.run(None, {"ids": ids[start : start + rows]})
                outputs[positions[start : start + rows]] = scored
        return outputs

    def score(self, texts: Sequence[str]) -> pl.DataFrame:
        """A row for each text: `label`, its probabilities, and a flag for each syndrome."""
        probabilities = self.probabilities(texts).astype(np.float64).round(_DECIMALS)
        label = (
            pl.when(1 - pl.col("p_normal") < self.bundle.manifest.threshold)
            .then(pl.lit("normal"))
            .when(pl.col("p_depression") >= pl.col("p_anxiety"))
            .then(pl.lit("depression"))
            .otherwise(pl.lit("anxiety"))
        )
        scores = pl.DataFrame(probabilities, [f"p_{name}" for name in LABELS], orient="row")
        return scores.with_columns(
            label=label,
            depression=label == "depression",
            anxiety=label == "anxiety",
            symptoms=pl.lit([], pl.List(pl.String)),
        )
