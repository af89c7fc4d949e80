"""The texts that the teacher labels for the student.

The teacher is slow, so a linear model first sets aside what is plainly normal. The rest is
multiplied by rewriting, and each rewrite is labelled afresh, since it may mean something else.
"""

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from modelling.corpus import STREAM, UNLABELLED_COLUMNS
from moodtide.classifier.recipe import REWRITTEN

_ASKED_IN_STREAM, _ASKED_ELSEWHERE, _SEEDS_REWRITES = 0.05, 0.25, 0.2  # the linear model's score
_PLAINLY_NORMAL = 0.15
_SWAPS = {"depression": "anxiety", "Depression": "Anxiety", "depressed": "anxious"}
_EACH_REWRITE_MAX = 16_000
_TAGS = (
    "#depression",
    "#depression",
    "#depression #anxiety",
    "#anxiety",
    "#mentalhealth #depression",
)
# Each makes a sentence about someone else, denies it, or puts it in the past.
_DISOWNINGS = (
    {"I am": "she is", "I'm": "she's", "I have": "she has", "I've": "she's", "I": "she",
     "my": "her", "me": "her"},
    {"I am": "you are", "I'm": "you're", "I've": "you've", "I": "you", "my": "your", "me": "you"},
    {"I am": "I am not", "I'm": "I'm not", "I have": "I have never had",
     "I feel": "I don't feel"},
    {"I am": "I used to be", "I'm": "I'm no longer", "I have": "I used to have",
     "I feel": "I used to feel"},
)  # fmt: skip

_TEXT = pl.col("text")
_IN_STREAM = pl.col("source") == STREAM


def transfer_set(
    labelled: pl.DataFrame, unlabelled: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The texts to ask the teacher about, and those taken as normal unasked."""
    linear = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=r"\w+"),
        LogisticRegression(C=4, max_iter=300),
    ).fit(labelled["text"], labelled["label"] != "normal")
    scored = unlabelled.with_columns(score=linear.predict_proba(unlabelled["text"])[:, 1])
    score = pl.col("score")
    is_asked = score > pl.when(_IN_STREAM).then(_ASKED_IN_STREAM).otherwise(_ASKED_ELSEWHERE)
    is_asked |= ~_IN_STREAM & _TEXT.str.contains("(?i)depress|anxi|panic|suicid")

    def columns(posts: pl.DataFrame) -> pl.DataFrame:
        return posts.select(UNLABELLED_COLUMNS)

    seeds = pl.concat(
        [
            columns(labelled.filter(pl.col("source") != "model-written")),
            columns(scored.filter(_IN_STREAM, score > _SEEDS_REWRITES)),
        ]
    )
    untagged = without_tags(seeds)
    swapped = with_syndromes_swapped(pl.concat([untagged, columns(labelled.filter(~_IN_STREAM))]))
    alone = sentences(seeds)
    elsewhere = columns(scored.filter(~_IN_STREAM, score > _PLAINLY_NORMAL))
    rewrites = [untagged, swapped, alone, disowned(alone), with_tags(elsewhere), spliced(alone)]
    asked = pl.concat([columns(scored.filter(is_asked)), *rewrites]).filter(
        _TEXT.is_first_distinct(),
        ~_TEXT.is_in(labelled["text"].implode()),
        _TEXT.str.len_chars() > 3,
    )
    is_original = _TEXT.is_in(unlabelled["text"].implode())
    asked = asked.with_columns(
        source=pl.when(is_original).then("source").otherwise(pl.lit(REWRITTEN))
    )
    return asked, columns(scored.filter(~is_asked, score < _PLAINLY_NORMAL))


def without_tags(posts: pl.DataFrame) -> pl.DataFrame:
    """Nearly every stream post has #depression, and the model must work where none does."""
    bare = _TEXT.str.replace_all(r"(?i)(?:\s*(?:#\w+|https?://\S+))+\s*$", "").str.replace_all(
        "#", ""
    )
    return posts.filter(bare != _TEXT).with_columns(bare)


def with_syndromes_swapped(posts: pl.DataFrame) -> pl.DataFrame:
    """Anxiety is rare in a stream collected for depression."""
    both_ways = _SWAPS | {new: old for old, new in _SWAPS.items()}
    return posts.filter(_TEXT.str.contains("epress|nxi")).with_columns(
        _TEXT.str.replace_many(both_ways)
    )


def sentences(posts: pl.DataFrame) -> pl.DataFrame:
    """First-person sentences on their own, which show the student where a label comes from."""
    split = posts.with_columns(_TEXT.str.extract_all(r"[^.!?\n]{25,}[.!?]*"))
    each = split.filter(_TEXT.list.len() > 1).explode("text").with_columns(_TEXT.str.strip_chars())
    return each.filter(_TEXT.str.contains(r"(?i)\b(i|my|me|im)\b"))


def disowned(posts: pl.DataFrame) -> pl.DataFrame:
    """Near-twins that keep a sentence's keywords, and mostly are not the author's own state."""
    posts = posts.with_columns(_TEXT.str.replace_all("’", "'")).filter(
        _TEXT.str.contains("epress|nxi|anic")
    )
    twins = []
    for changes in _DISOWNINGS:
        text = _TEXT
        for old, new in changes.items():
            text = text.str.replace_all(rf"(?i)\b{old}( |$)", f"{new} ")
        twins.append(posts.filter(text != _TEXT).with_columns(text))
    return _some(pl.concat(twins))


def with_tags(posts: pl.DataFrame) -> pl.DataFrame:
    """Everyday words, as they would appear in the stream."""
    tag = (pl.int_range(pl.len()) % len(_TAGS)).replace_strict(range(len(_TAGS)), _TAGS)
    return _some(posts).with_columns(pl.concat_str(_TEXT, tag, separator=" "))


def spliced(posts: pl.DataFrame) -> pl.DataFrame:
    """Two sentences of different posts, which often pull different ways."""
    joined = posts.with_columns(pl.concat_str(_TEXT, _TEXT.shuffle(seed=0), separator=" "))
    return with_tags(joined)


def _some(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.sample(min(len(posts), _EACH_REWRITE_MAX), seed=0)
