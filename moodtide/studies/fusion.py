"""Low-rank tensor fusion (Liu et al., 2018).

A linear layer on the outer product of the modalities, each with a 1 appended, factors into a sum
of products of one projection from each. So the product itself is never made.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler
from torch import nn

_WIDTH, _RANK = 32, 4
_DROPOUT, _LEARNING_RATE, _WEIGHT_DECAY, _STEPS = 0.5, 0.003, 0.01, 60

Modalities = Sequence[NDArray[np.float32]]


def fit_fusion(
    modalities: Modalities, labels: NDArray[np.int64], classes: int, seed: int
) -> Callable[[Modalities], NDArray[np.float32]]:
    """Returns what gives each class's probability. Each class weighs the same."""
    torch.manual_seed(seed)
    scalers = [StandardScaler().fit(features) for features in modalities]
    branches = nn.ModuleList(_branch(features.shape[1], classes) for features in modalities)

    def scaled(some: Modalities) -> list[Any]:
        return [torch.tensor(s.transform(x)).float() for s, x in zip(scalers, some, strict=True)]

    def logits(inputs: list[Any]) -> Any:
        factors = torch.stack([branch(x) for branch, x in zip(branches, inputs, strict=True)])
        return factors.prod(dim=0).unflatten(1, (_RANK, classes)).mean(dim=1)

    weights = torch.tensor(1 / np.maximum(np.bincount(labels, minlength=classes), 1)).float()
    optimiser = torch.optim.Adam(branches.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    inputs, wanted = scaled(modalities), torch.tensor(labels, dtype=torch.long)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits(inputs), wanted, weights).backward()
        optimiser.step()
    branches.eval().requires_grad_(False)
    return lambda unseen: np.asarray(logits(scaled(unseen)).softmax(dim=1))


def _branch(features: int, classes: int) -> Any:
    factors = nn.Linear(_WIDTH, _RANK * classes)  # its bias is the factor of the appended 1
    nn.init.ones_(factors.bias)  # so the product starts near a sum, and every modality learns
    return nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(features, _WIDTH), nn.ReLU(), factors)
