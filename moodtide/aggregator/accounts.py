"""Tell people from organisations, promoters and feeds."""

import polars as pl

from moodtide.records import Cue

# Hundredths of log-odds that a post with the cue comes from a person. They are whole numbers so
# that their sum over an author's posts is the same in any order.
_BASE = 100
_WEIGHTS = {
    Cue.BIO_ORGANISATION: -200,
    Cue.BIO_PROFESSIONAL: -100,
    Cue.BIO_SELLING: -50,
    Cue.BIO_AUTOMATED: -100,
    Cue.BIO_FIRST_PERSON: 50,
    Cue.BIO_PRIVATE_LIFE: 50,
    Cue.BIO_DISCLOSES: 100,
    Cue.CLIENT_TOOL: -200,
    Cue.TEXT_LINK: -50,
    Cue.TEXT_FIRST_PERSON: 100,
    Cue.TEXT_SELLING: -100,
}


def personal_score(cues: pl.Expr) -> pl.Expr:
    """An account is taken for a person while its posts' scores sum to zero or more."""
    return _BASE + pl.sum_horizontal(
        ((cues & cue.value) != 0).cast(pl.Int32) * weight for cue, weight in _WEIGHTS.items()
    )
