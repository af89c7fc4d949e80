"""The model card, generated from the training data and the evaluation."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from moodtide.classifier.bundle import Bundle
from moodtide.classifier.evaluation import Measure


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def figure(measure: Measure) -> str:
    if measure.value is None:
        return "not measurable"
    return f"{measure.value:.3f} ({measure.low:.3f} to {measure.high:.3f})"


def write_card(
    bundle: Bundle, training: pl.DataFrame, measures: Mapping[str, Sequence[Measure]]
) -> str:
    """`measures` has the same list of measures for each set of examples that it names."""
    manifest = bundle.manifest
    own_words = (
        f"{len(bundle.tokens):,} tokens, with no handle and no word that only one author used"
    )
    sources = training.group_by("source").len().sort("len", "source", descending=True)
    figures = ([row[0].measure, *map(figure, row)] for row in zip(*measures.values(), strict=True))
    return f"""# Model card: {bundle.version}

Calls a post positive when its author reports their own, current depression or anxiety. A label
describes a post. It is not a diagnosis.

- Vocabulary: {"that of its checkpoint" if bundle.tokenizer else own_words}.
- Cleaning: {", ".join(manifest.cleaning) or "none"}.
- A post is positive when `1 - p_normal` is at least {manifest.threshold}.
- Also reports: {", ".join(manifest.flag_thresholds) or "nothing"}.

## Figures

For positive against normal unless a class is named, with 95% bootstrap intervals. The validation
split chose the thresholds, and a hybrid's epoch and calibration, so its figures are a little kind.

{table(["Measure", *measures], figures)}

## Training data

{table(["Source", "Posts"], sources.rows())}
"""
