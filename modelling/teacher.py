"""Fine-tune a transformer on the labelled posts, and have it label others. Needs `studies`."""

import html
import logging
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from torch.nn import functional

from moodtide.classifier.bundle import OUTPUTS
from moodtide.records import LABELS
from moodtide.studies.transformer import DEVICE, Rows, Transformer

log = logging.getLogger(__name__)

CHECKPOINT = "FacebookAI/roberta-base"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_EPOCHS, _BATCH = 2, 32
_FROZEN_LAYERS = 3  # with the embeddings; it saves a fifth of the time
_FLAG_WEIGHT = 4
_TOKENS_MAX = 96
_TEXTS_PER_CHECKPOINT = 8_192


class Teacher:
    """Its weights and all that it has labelled are kept in `folder`, so a rebuild can resume."""

    def __init__(self, folder: Path) -> None:
        self._weights, self._labels = folder / "teacher", folder / "labels"

    def fit(self, texts: Sequence[str], targets: NDArray[np.float32]) -> None:
        if self._weights.exists():
            return
        model, wanted, labels = _open(CHECKPOINT), torch.tensor(targets).to(DEVICE), len(LABELS)
        model.network.base_model.embeddings.requires_grad_(False)
        model.network.base_model.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)

        def loss(logits: Any, rows: Rows) -> Any:
            of_labels = functional.cross_entropy(logits[:, :labels], wanted[rows, :labels])
            return of_labels + _FLAG_WEIGHT * functional.binary_cross_entropy_with_logits(
                logits[:, labels:], wanted[rows, labels:]
            )

        log.info("teacher: fine-tuning on %d posts", len(texts))
        model.fit(_plain(texts), loss, _EPOCHS)
        for part in model.network, model.tokenizer:
            part.save_pretrained(draft := self._weights.with_suffix(".draft"))
        draft.rename(self._weights)

    def logits(self, texts: pl.Series) -> NDArray[np.float32]:
        self._labels.mkdir(parents=True, exist_ok=True)
        new = texts.filter(~texts.is_in(self._known()["text"].implode())).unique(
            maintain_order=True
        )
        for start in range(0, len(new), _TEXTS_PER_CHECKPOINT):
            some = new.slice(start, _TEXTS_PER_CHECKPOINT)
            path = self._labels / f"{len(list(self._labels.glob('*.parquet'))):04}.draft"
            logits = self._model.logits(_plain(some))
            pl.DataFrame({"text": some, "logits": logits}).write_parquet(path)
            path.rename(path.with_suffix(".parquet"))
            log.info("teacher: labelled %d of %d", start + len(some), len(new))
        rows = texts.to_frame("text").join(self._known(), on="text", maintain_order="left")
        return rows["logits"].to_numpy()

    def word_vectors(self, tokens: Sequence[str]) -> NDArray[np.float32]:
        """The teacher's input embedding of each token, beside a sentence encoder's."""
        words = [token.lstrip("#") or token for token in tokens]
        table = self._model.network.get_input_embeddings().weight.detach().cpu().numpy()
        pieces = self._model.tokenizer([f" {word}" for word in words], add_special_tokens=False)
        own = [table[ids].mean(axis=0) for ids in pieces["input_ids"]]
        return np.hstack([normalize(own), normalize(_open(ENCODER).vectors(words))])

    @cached_property
    def _model(self) -> Transformer:
        return _open(str(self._weights))

    def _known(self) -> pl.DataFrame:
        nothing = pl.DataFrame(
            schema={"text": pl.String, "logits": pl.Array(pl.Float32, len(OUTPUTS))}
        )
        parts = map(pl.read_parquet, sorted(self._labels.glob("*.parquet")))
        return pl.concat([nothing, *parts]).unique("text", keep="first")


def _open(checkpoint: str) -> Transformer:
    return Transformer(checkpoint, len(OUTPUTS), _TOKENS_MAX, batch=_BATCH)


def _plain(texts: Iterable[str]) -> list[str]:
    return [re.sub(r"https?://\S+", "http", " ".join(html.unescape(t).split())) for t in texts]
