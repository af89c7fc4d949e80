"""The fourteen cleaning steps of the hybrid CNN-RNN paper. Training and serving share them."""

import string
from collections.abc import Callable, Collection, Sequence

import polars as pl

from moodtide.errors import MoodtideError
from moodtide.redaction import LINK, MENTION, redact

_Step = Callable[[pl.Expr], pl.Expr]

# Undone for every model: they are how a platform or keyboard spelled a character.
_SPELLINGS = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "’": "'", "‘": "'", "\ufe0f": "", "\0": ""}
_CONTRACTIONS = {
    r"won't": "will not",
    r"can't": "can not",
    r"shan't": "shall not",
    r"ain't": "is not",
    r"let's": "let us",
    r"n't": " not",
    r"'m": " am",
    r"'re": " are",
    r"'ve": " have",
    r"'ll": " will",
    r"'d": " would",
    r"(?-u:\b)(it|s?he|that|t?here|what|who|where|how)'s": "${1} is",  # any other 's may possess
}
_EYES_AND_MOUTH = r"[:;=][-o^']?[)(\]\[DPpO/\\|*3]+|[xX]D+|</?3+|[-^T>][_.]+[-^T<]"


def _remove(pattern: str) -> _Step:
    return lambda text: text.str.replace_all(pattern, " ")


def _expand_contractions(text: pl.Expr) -> pl.Expr:
    for pattern, expansion in _CONTRACTIONS.items():
        text = text.str.replace_all(rf"(?i){pattern}(?-u:\b)", expansion)
    return text


def _shorten_runs(text: pl.Expr) -> pl.Expr:
    """Leave two of a repeated letter. The regex engine has no back-references."""
    letters = string.ascii_lowercase
    pattern = "|".join(f"({letter}{letter}){letter}+" for letter in letters)
    kept = "".join(f"${{{group}}}" for group in range(1, len(letters) + 1))
    return text.str.replace_all(f"(?i-u){pattern}", kept)


# In the order that they apply, which differs from the paper's list: an emoticon or a contraction
# cannot be found once the punctuation has gone.
_TEXT_STEPS: dict[str, _Step] = {
    "urls": lambda text: text.str.replace_all(LINK, " ", literal=True),
    "mentions": _remove(MENTION),
    "hashtags": _remove(r"#\w+"),
    "emojis": _remove(r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d]"),
    "emoticons": _remove(rf"(?:^|\s)(?:(?:{_EYES_AND_MOUTH})(?:\s+|$))+"),
    "uppercase": lambda text: text.str.to_lowercase(),
    "contractions": _expand_contractions,
    "special_characters": _remove(r"[[\p{C}\p{No}\p{Me}]--\s]"),
    "punctuation": _remove(r"\p{P}"),
    "symbols": _remove(r"[\p{S}--\p{Extended_Pictographic}]"),
    "digits": _remove(r"\d+"),
    "repeated_letters": _shorten_runs,
    "whitespace": lambda text: text.str.replace_all(r"\s+", " ").str.strip_chars(),
}
DUPLICATES = "duplicates"  # drops empty and repeated texts, so it applies to training data alone
STEPS = (*_TEXT_STEPS, DUPLICATES)
PRESETS = {
    "paper": STEPS,
    "default": (
        "urls",
        "mentions",
        "uppercase",
        "contractions",
        "digits",
        "repeated_letters",
        DUPLICATES,
    ),
    "none": (),
}


def choose_steps(choice: str) -> tuple[str, ...]:
    """Read a list of presets and steps such as `paper,-emojis` or `uppercase,urls`."""
    chosen: set[str] = set()
    for word in choice.replace(",", " ").split():
        name = word.lstrip("+-")
        if name not in PRESETS and name not in STEPS:
            raise MoodtideError(
                f"no cleaning step {name!r}: choose from {', '.join([*PRESETS, *STEPS])}"
            )
        steps = set(PRESETS.get(name, [name]))
        chosen = chosen - steps if word.startswith("-") else chosen | steps
    return tuple(step for step in STEPS if step in chosen)


def clean(texts: Sequence[str], steps: Collection[str]) -> list[str]:
    text = redact(pl.col("text").str.replace_many(_SPELLINGS))
    for name, step in _TEXT_STEPS.items():
        if name in steps:
            text = step(text)
    return pl.DataFrame({"text": texts}, {"text": pl.String}).select(text).to_series().to_list()
