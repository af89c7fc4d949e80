"""Fine-tune a transformer on the labelled posts, and have it label others. Needs `studies`."""

import html
import logging
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup
from transformers import AutoModelForSequenceClassification as Network

from moodtide.classifier.bundle import OUTPUTS
from moodtide.records import LABELS

log = logging.getLogger(__name__)

CHECKPOINT = "FacebookAI/roberta-base"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_WORDS_PER_BATCH = 256
_EPOCHS, _BATCH, _LEARNING_RATE = 2, 32, 5e-5
_FROZEN_LAYERS = 3  # with the embeddings; it saves a fifth of the time
_FLAG_WEIGHT = 4
_TOKENS_MAX = 96
_TEXTS_PER_CHECKPOINT = 8_192
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Teacher:
    """Its weights and all that it has labelled are kept in `folder`, so a rebuild can resume."""

    def __init__(self, folder: Path) -> None:
        self._weights, self._labels = folder / "teacher", folder / "labels"

    def fit(self, texts: Sequence[str], targets: NDArray[np.float32]) -> None:
        if self._weights.exists():
            return
        torch.manual_seed(0)
        random = np.random.default_rng(0)
        network = Network.from_pretrained(CHECKPOINT, num_labels=len(OUTPUTS)).to(_DEVICE).train()
        network.base_model.embeddings.requires_grad_(False)
        network.base_model.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        trained = [weights for weights in network.parameters() if weights.requires_grad]
        optimiser = torch.optim.AdamW(trained, lr=_LEARNING_RATE, weight_decay=0.01, fused=True)
        ids, wanted, labels = self._encode(texts), torch.tensor(targets).to(_DEVICE), len(LABELS)
        steps = _EPOCHS * -(-len(ids) // _BATCH)
        schedule = get_linear_schedule_with_warmup(optimiser, steps // 16, steps)
        for epoch in range(_EPOCHS):
            batches = _by_length(ids, jitter=random.uniform(0, 3, len(ids)))
            for rows in (batches[index] for index in random.permutation(len(batches))):
                with torch.autocast(_DEVICE, torch.bfloat16):
                    logits = self._forward(network, ids, rows)
                loss = functional.cross_entropy(logits[:, :labels], wanted[rows, :labels])
                loss += _FLAG_WEIGHT * functional.binary_cross_entropy_with_logits(
                    logits[:, labels:], wanted[rows, labels:]
                )
                loss.backward()
                torch.nn.utils.clip_grad_norm_(trained, 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            log.info("teacher: epoch %d of %d", epoch + 1, _EPOCHS)
        network.save_pretrained(draft := self._weights.with_suffix(".draft"))
        draft.rename(self._weights)

    def logits(self, texts: pl.Series) -> NDArray[np.float32]:
        self._labels.mkdir(parents=True, exist_ok=True)
        new = texts.filter(~texts.is_in(self._known()["text"].implode())).unique(
            maintain_order=True
        )
        for start in range(0, len(new), _TEXTS_PER_CHECKPOINT):
            some = new.slice(start, _TEXTS_PER_CHECKPOINT)
            path = self._labels / f"{len(list(self._labels.glob('*.parquet'))):04}.draft"
            pl.DataFrame({"text": some, "logits": self.infer(some.to_list())}).write_parquet(path)
            path.rename(path.with_suffix(".parquet"))
            log.info("teacher: labelled %d of %d", start + len(some), len(new))
        rows = texts.to_frame("text").join(self._known(), on="text", maintain_order="left")
        return rows["logits"].to_numpy()

    def infer(self, texts: Sequence[str]) -> NDArray[np.float32]:
        ids, logits = self._encode(texts), np.zeros((len(texts), len(OUTPUTS)), np.float32)
        with torch.inference_mode():
            for rows in _by_length(ids):
                logits[rows] = self._forward(self._network, ids, rows).cpu().numpy()
        return logits

    def word_vectors(self, tokens: Sequence[str]) -> NDArray[np.float32]:
        """The teacher's input embedding of each token, beside a sentence encoder's."""
        words = [token.lstrip("#") or token for token in tokens]
        table = self._network.get_input_embeddings().weight.detach().float().cpu()
        pieces = self._tokenizer([f" {word}" for word in words], add_special_tokens=False)
        own = torch.stack([table[ids].mean(dim=0) for ids in pieces["input_ids"]])

        tokenizer, encoder = (
            AutoTokenizer.from_pretrained(ENCODER),
            AutoModel.from_pretrained(ENCODER),
        )
        read = []
        with torch.inference_mode():
            for start in range(0, len(words), _WORDS_PER_BATCH):
                batch = tokenizer(
                    words[start : start + _WORDS_PER_BATCH], padding=True, return_tensors="pt"
                )
                read.append(
                    (encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
                )
        return np.hstack([functional.normalize(part).numpy() for part in (own, torch.cat(read))])

    @cached_property
    def _network(self) -> Any:
        return Network.from_pretrained(self._weights).to(_DEVICE).eval().bfloat16()

    @cached_property
    def _tokenizer(self) -> Any:
        return AutoTokenizer.from_pretrained(CHECKPOINT)

    def _known(self) -> pl.DataFrame:
        nothing = pl.DataFrame(
            schema={"text": pl.String, "logits": pl.Array(pl.Float32, len(OUTPUTS))}
        )
        parts = map(pl.read_parquet, sorted(self._labels.glob("*.parquet")))
        return pl.concat([nothing, *parts]).unique("text", keep="first")

    def _encode(self, texts: Sequence[str]) -> Any:
        plain = [re.sub(r"https?://\S+", "http", " ".join(html.unescape(t).split())) for t in texts]
        return self._tokenizer(plain, truncation=True, max_length=_TOKENS_MAX)["input_ids"]

    def _forward(self, network: Any, ids: Sequence[list[int]], rows: NDArray[np.intp]) -> Any:
        padded = self._tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        return network(**padded.to(_DEVICE)).logits.float()


def _by_length(ids: Sequence[list[int]], jitter: Any = 0) -> list[NDArray[np.intp]]:
    order = np.argsort(np.array([len(text) for text in ids]) + jitter)
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
