"""The classical preparation of text: clean it, drop stop words, and reduce the rest."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import simplemma
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from moodtide.classifier.cleaning import choose_steps, clean

CLEANING = choose_steps("paper,-hashtags")  # a tag loses its sign and keeps its word

stem: Callable[[str], str] = lru_cache(1 << 16)(SnowballStemmer("english").stem)


def lemma(word: str) -> str:
    return str(simplemma.lemmatize(word, lang="en")).lower()


def content_words(texts: Iterable[str], reduce: Callable[[str], str] = str) -> list[str]:
    return [
        " ".join(reduce(word) for word in text.split() if word not in ENGLISH_STOP_WORDS)
        for text in clean(list(texts), CLEANING)
    ]
