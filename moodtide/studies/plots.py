"""The reports' plots."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import ConfusionMatrixDisplay, roc_curve
from wordcloud import WordCloud

from moodtide.studies.words import content_words

_PANEL_INCHES = 3.6, 3.0
_CLOUD_WORDS = 80

mpl.rcParams.update(
    {
        "text.parse_math": False,  # a label with dollar signs stays text
        "date.converter": "concise",
        "font.size": 8,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)


def panels(titles: Sequence[str], columns: int = 3) -> tuple[Figure, Iterator[Axes]]:
    columns = min(columns, len(titles))
    rows, (width, height) = -(-len(titles) // columns), _PANEL_INCHES
    figure = Figure((width * max(columns, 2), height * rows), layout="constrained")
    places = enumerate(titles, 1)
    return figure, iter([figure.add_subplot(rows, columns, n, title=title) for n, title in places])


def lines(axes: Axes, x: Any, series: Mapping[str, Any], **labels: Any) -> None:
    for name, y in series.items():
        axes.plot(x, y, marker=".", markersize=4, label=name)
    axes.set(**labels)
    if len(series) > 1:
        axes.legend(frameon=False)


def bars(values: Mapping[str, float], measure: str) -> Figure:
    figure = Figure((7.2, 0.6 + 0.22 * len(values)), layout="constrained")
    axes = figure.add_subplot(xlabel=measure, xlim=(0, 1.08))
    axes.bar_label(axes.barh(list(values), list(values.values())), fmt="%.2f", padding=2)
    axes.invert_yaxis()
    return figure


def confusions(
    truth: NDArray[Any], scores: Mapping[str, NDArray[Any]], classes: Sequence[str]
) -> Figure:
    figure, each = panels(list(scores))
    for axes, scored in zip(each, scores.values(), strict=True):
        ConfusionMatrixDisplay.from_predictions(
            truth,
            scored.argmax(axis=1),
            labels=range(len(classes)),
            display_labels=classes,
            ax=axes,
            cmap="Blues",
            colorbar=False,
            values_format="d",
        )
    return figure


def roc_curves(truth: NDArray[Any], scores: Mapping[str, NDArray[Any]]) -> Figure:
    figure = Figure((7.2, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="False positive rate", ylabel="True positive rate")
    axes.plot([0, 1], [0, 1], color="lightgrey")
    for name, scored in scores.items():
        axes.plot(*roc_curve(truth, scored)[:2], label=name)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def word_cloud(axes: Axes, texts: pl.Series, posts_min: int = 2) -> None:
    """Of redacted words, each counted once a post."""
    words = pl.Series(
        "word", [w for text in content_words(texts) for w in sorted(set(text.split()))]
    )
    counts = words.value_counts().sort("word").filter(pl.col("count") >= posts_min)
    axes.set_axis_off()
    if len(counts):
        cloud = WordCloud(
            width=540,
            height=400,
            max_words=_CLOUD_WORDS,
            background_color="white",
            colormap="Dark2",
            random_state=0,
        )
        axes.imshow(cloud.generate_from_frequencies(dict(counts.rows())))
