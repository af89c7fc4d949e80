"""BlueMemo's views of one author: risk over time, colours and words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodtide.studies import plots
from moodtide.studies.images import BINS, CHANNELS
from moodtide.studies.metrics import rounded
from moodtide.studies.report import Section

_THRESHOLD = 0.5
_AUTHORS_DRAWN = 4  # of the highest risk, and as many of the lowest
_HSV = slice(3, None)


def author_views(
    posts: pl.DataFrame, risks: Mapping[str, NDArray[Any]], colours: NDArray[np.float32] | None
) -> Iterator[Section]:
    """`risks` has each model's risk after each post, and the last model has every modality.

    An author is known by a line of the data file, so that the report holds no id.
    """
    fused = pl.col("risk")
    dated = (
        posts.with_row_index()
        .with_columns(risk=list(risks.values())[-1])
        .drop_nulls(["author_id", "time"])
    )
    dated = dated.with_columns(pl.from_epoch("time"))
    authors = sorted(
        dated.partition_by("author_id"), key=lambda own: -own.select(fused.last()).item()
    )
    if not authors:
        return
    yield Section(
        "Authors",
        f"Risk after an author's last post, and the day on which it first reached {_THRESHOLD}. "
        "Each is from a model that never saw the author. It is not a diagnosis.",
        [
            {
                "line": own["line"].min(),
                "label": own["label"][-1],
                "posts": len(own),
                "risk": rounded(own.select(fused.last()).item()),
                "first_crossing": own.filter(fused >= _THRESHOLD)["time"].dt.date().first(),
            }
            for own in authors
        ],
    )
    for own in authors[:_AUTHORS_DRAWN] + authors[_AUTHORS_DRAWN:][-_AUTHORS_DRAWN:]:
        pictured = own.drop_nulls("image")["index"]
        figure, each = plots.panels(["Risk", "Words", *["Colours"] * bool(len(pictured))])
        series = {name: risk[own["index"]] for name, risk in risks.items()}
        plots.lines(axes := next(each), own["time"].to_numpy(), series, ylim=(-0.02, 1.02))
        axes.tick_params("x", labelrotation=45)
        axes.axhline(_THRESHOLD, color="lightgrey", zorder=0)
        plots.word_cloud(next(each), own["text"], posts_min=1)
        if colours is not None and len(pictured):
            shares = colours[pictured].mean(axis=0).reshape(len(CHANNELS), BINS)
            hsv = dict(zip(CHANNELS[_HSV], shares[_HSV], strict=True))
            plots.lines(next(each), range(BINS), hsv, xlabel="Bin", ylabel="Share of pixels")
        yield Section(f"The author of line {own['line'].min()!s}", figure=figure)
