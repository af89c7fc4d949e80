"""Start the embedding from GloVe vectors, in their published text format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moodtide.errors import MoodtideError


def glove_embedding(path: Path, tokens: Sequence[str], seed: int) -> NDArray[np.float32]:
    """A row for each token. A hashtag or piece takes its word's vector, and the rest are random."""
    words = [token.lstrip("#") or token for token in tokens]
    wanted = set(words)
    vectors = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for line in lines:
                word, _, numbers = line.partition(" ")
                if word in wanted:
                    vectors[word] = np.array(numbers.split(), np.float32)
        if not vectors:
            raise ValueError("it has none of the vocabulary's words")
        known = np.stack(list(vectors.values()))
    except ValueError as error:
        raise MoodtideError(f"{path} is not usable as GloVe vectors: {error}") from error
    random = np.random.default_rng(seed).normal(0, known.std(), (len(words), known.shape[1]))
    return np.array([vectors.get(*pair) for pair in zip(words, random, strict=True)], np.float32)
