"""The validation split: a tenth of the authors, the same in every run."""

import zlib

import polars as pl

_PARTS = 10


def is_held_out(examples: pl.DataFrame) -> pl.Series:
    """A row with no author goes by its text, so that copies stay on one side."""
    groups = examples.select(pl.coalesce("author_id", "text")).to_series()
    return pl.Series(
        [zlib.crc32(group.encode()) % _PARTS == 0 for group in groups], dtype=pl.Boolean
    )
