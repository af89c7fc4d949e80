"""The eRisk measures, which charge for a late alert as well as a wrong one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

_LATENCY_RATE = 0.0078  # eRisk's, which halves the credit after about 140 posts


@dataclass(frozen=True)
class Decisions:
    """For each account, the posts and days from its first post to its alert. NaN for no alert."""

    posts: NDArray[np.float64]
    days: NDArray[np.float64]

    @property
    def raised(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.posts)


def erde(decisions: Decisions, truth: NDArray[np.bool_], deadline_posts: int) -> float:
    """Early risk detection error: lower is better."""
    raised = decisions.raised
    lateness = expit(decisions.posts[raised & truth] - deadline_posts).sum()
    return float(
        ((raised & ~truth).sum() * truth.mean() + (truth & ~raised).sum() + lateness) / len(truth)
    )


def latency_weighted_f1(decisions: Decisions, truth: NDArray[np.bool_]) -> float:
    hits = decisions.raised & truth
    if not hits.any():
        return 0
    f1 = 2 * hits.sum() / (decisions.raised.sum() + truth.sum())
    penalty = 2 * expit(_LATENCY_RATE * (decisions.posts[hits] - 1)) - 1
    return float(f1 * (1 - np.median(penalty)))
