"""Fine-tune and run a Hugging Face encoder, on a GPU where there is one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from moodtide.errors import MoodtideError

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_HAS_BFLOAT16 = (  # without the hardware, half precision is far slower than full
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)
_LEARNING_RATE = 5e-5

Rows = NDArray[np.intp]
Loss = Callable[[Any, Rows], Any]  # from a batch's logits and its rows

transformers.logging.set_verbosity_error()  # a new head is expected, and needs no warning
transformers.logging.disable_progress_bar()


class UnavailableError(MoodtideError):
    """A checkpoint cannot be read or downloaded."""


def pretrained(kind: Any, checkpoint: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(checkpoint, **options)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            f"the checkpoint {checkpoint} is not available: {str(error).splitlines()[0]}"
        ) from error


def half_precision() -> Any:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=_HAS_BFLOAT16)


class Transformer:
    def __init__(
        self, checkpoint: str, outputs: int, tokens_max: int, *, batch: int = 16, seed: int = 0
    ) -> None:
        torch.manual_seed(seed)
        self.tokenizer = pretrained(transformers.AutoTokenizer, checkpoint)
        self.network = pretrained(
            transformers.AutoModelForSequenceClassification,
            checkpoint,
            num_labels=outputs,
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        ).to(DEVICE)
        self._tokens_max = min(tokens_max, self.tokenizer.model_max_length)
        self._batch, self._random = batch, np.random.default_rng(seed)

    def fit(self, texts: Sequence[str], loss: Loss, epochs: int) -> "Transformer":
        trained = [
            weights for weights in self.network.train().parameters() if weights.requires_grad
        ]
        optimiser = torch.optim.AdamW(trained, lr=_LEARNING_RATE, weight_decay=0.01, fused=True)
        steps = epochs * -(-len(texts) // self._batch)
        schedule = transformers.get_linear_schedule_with_warmup(optimiser, steps // 16, steps)
        for _ in range(epochs):
            for rows, batch in self._batches(texts, shuffle=True):
                with half_precision():
                    logits = self.network(**batch).logits
                loss(logits.float(), rows).backward()
                torch.nn.utils.clip_grad_norm_(trained, 1.0)
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
        return self

    def fit_labels(self, texts: Sequence[str], labels: NDArray[Any], epochs: int) -> "Transformer":
        wanted = torch.tensor(labels, dtype=torch.long, device=DEVICE)
        entropy = torch.nn.functional.cross_entropy
        return self.fit(texts, lambda logits, rows: entropy(logits, wanted[rows]), epochs)

    def logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._read(texts, lambda batch: self.network(**batch).logits)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of each text's last hidden states."""

        def mean(batch: Any) -> Any:
            mask = batch["attention_mask"][..., None]
            return (self.network.base_model(**batch)[0] * mask).sum(1) / mask.sum(1)

        return self._read(texts, mean)

    def _read(self, texts: Sequence[str], output: Callable[[Any], Any]) -> NDArray[np.float32]:
        self.network.eval()
        with torch.no_grad(), half_precision():
            found = [(rows, output(batch).float().cpu()) for rows, batch in self._batches(texts)]
        rows, outputs = map(np.concatenate, zip(*found, strict=True))
        return np.asarray(outputs[np.argsort(rows)])

    def _batches(self, texts: Sequence[str], shuffle: bool = False) -> Iterator[tuple[Rows, Any]]:
        """Each of texts of about one length, so that little is padding."""
        ids = self.tokenizer(list(texts), truncation=True, max_length=self._tokens_max)["input_ids"]
        jitter = self._random.uniform(0, 3, len(ids)) if shuffle else 0
        order = np.argsort(np.array([len(text) for text in ids]) + jitter)
        starts = np.arange(0, len(order), self._batch)
        for start in self._random.permutation(starts) if shuffle else starts:
            rows = order[start : start + self._batch]
            padded = self.tokenizer.pad({"input_ids": [ids[n] for n in rows]}, return_tensors="pt")
            yield rows, padded.to(DEVICE)
