"""Learn a vocabulary that gives no author away."""

from collections.abc import Sequence

import polars as pl

from moodtide.classifier.vocabulary import CONTINUATION, PADDING, UNKNOWN, WORD, Vocabulary

_AUTHORS_MIN = 2
# Rows with no author may be one person's, so it takes three of them to count as one author.
_ROWS_PER_UNKNOWN_AUTHOR = 3
_ENDING_LETTERS_MAX = 4


def learn_vocabulary(cleaned: Sequence[str], authors: pl.Series, size: int) -> Vocabulary:
    """The `size` words with most authors, and the pieces that spell the others.

    Redaction has already made every handle `@user`. The pieces are the commonest of those words,
    which split hashtags, and their commonest endings.
    """
    uses = (
        pl.DataFrame({"text": cleaned, "author": authors})
        .unique()
        .select("author", word=pl.col("text").str.extract_all(WORD).list.unique())
        .explode("word")
        .drop_nulls("word")
    )
    author = pl.col("author")
    words = (
        uses.group_by("word")
        .agg(n=author.drop_nulls().n_unique() + author.null_count() / _ROWS_PER_UNKNOWN_AUTHOR)
        .filter(pl.col("n") >= _AUTHORS_MIN, ~pl.col("word").str.contains(r"\s|[\x1c-\x1f]"))
        .sort("n", "word", descending=[True, False])["word"]
        .head(size)
    )
    plain = words.filter(words.str.contains("^[a-z0-9']+$"))
    endings = (
        pl.concat([plain.str.tail(letters) for letters in range(1, _ENDING_LETTERS_MAX + 1)])
        .value_counts()
        .sort("count", "word", descending=[True, False])["word"]
    )
    pieces = [*endings.head(size // 20), *plain.head(size // 8)]
    tokens = [PADDING, UNKNOWN, *words, *(CONTINUATION + piece for piece in pieces)]
    return Vocabulary(list(dict.fromkeys(tokens)))
