"""What a study is asked to do. Importing it needs no extra."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

_QUICK_SIZE, _QUICK_FOLDS, _QUICK_EPOCHS, _QUICK_TOKENS = 300, 2, 1, 48


class Paper(StrEnum):
    HYBRIDS = "hybrids"
    TRANSFORMERS = "transformers"
    RESAMPLING = "resampling"
    SYMPTOMS = "symptoms"
    MULTIMODAL = "multimodal"


@dataclass(frozen=True)
class Plan:
    paper: Paper
    data: Path
    author_label: str = "author_label"
    posts: tuple[Path, ...] = ()
    outside: Path | None = None
    glove: Path | None = None
    checkpoints: tuple[str, ...] = ()
    size: int | None = None  # these four are None for the paper's own
    folds: int | None = None
    epochs: int | None = None
    tokens: int | None = None
    seed: int = 0
    quick: bool = False

    @property
    def sample_size(self) -> int | None:
        return self.size or (_QUICK_SIZE if self.quick else None)

    def folds_or(self, published: int) -> int:
        return self.folds or (_QUICK_FOLDS if self.quick else published)

    def epochs_or(self, published: int) -> int:
        return self.epochs or (_QUICK_EPOCHS if self.quick else published)

    def tokens_or(self, published: int) -> int:
        return self.tokens or (_QUICK_TOKENS if self.quick else published)
