"""A study's model as a bundle for the pipeline. A hybrid needs only the trainer."""

import polars as pl

from moodtide.errors import MoodtideError
from moodtide.studies.data import by_author


def require_post_labels(data: pl.DataFrame) -> None:
    if by_author(data):
        raise MoodtideError(
            "--export needs a `label` for each post. The pipeline labels posts, "
            "and most posts of a depressed author show no sign of it"
        )
