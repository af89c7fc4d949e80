"""The symptom paper's seven groups of present-or-absent features."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from empath import Empath
from textblob.en import sentiment, tag

from moodtide.classifier.vocabulary import WORD

GROUPS = "lexical", "syntactic", "emotion", "demographic", "sentiment", "personality", "topic"
_STRONG = 0.5  # of a polarity from -1 to 1, or a subjectivity from 0 to 1
_WORDS = re.compile(WORD).findall
_PATTERNS = {
    f"{group}:{name}": re.compile(
        rf"(?:{words})(?!\w)" if group == "emotion" else rf"\b(?:{words})\b"
    )
    for group, table in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
    for name, words in table.items()
}
_TOPICS = defaultdict(list)  # Empath's categories stand in for LIWC's
for _topic, _words in Empath().cats.items():
    for _word in _words:
        _TOPICS[_word].append(f"topic:{_topic}")


def features_of(text: str) -> list[str]:
    """Each as `group:name`, from a text in lower case."""
    words = _WORDS(text)
    return [
        *(f"lexical:{word}" for word in words),
        *(f"syntactic:{part}" for _, part in tag(" ".join(words), tokenize=False)),
        *(name for name, pattern in _PATTERNS.items() if pattern.search(text)),
        *_sentiments(words),
        *(topic for word in words for topic in _TOPICS.get(word.lstrip("#"), ())),
    ]


def _sentiments(words: list[str]) -> Iterator[str]:
    for _, polarity, subjectivity, _ in sentiment(words).assessments:
        side = "positive" if polarity > 0 else "negative"
        for kind, strength in (side, abs(polarity)), ("subjective", subjectivity):
            if strength:
                yield f"sentiment:{'strongly' if strength >= _STRONG else 'weakly'}_{kind}"
