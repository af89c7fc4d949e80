"""Syndromic surveillance of depression and anxiety in public posts.

The Python API is described in docs/python.md. It loads on first use, so that the command line
starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moodtide.errors import MoodtideError

if TYPE_CHECKING:
    from moodtide.api import Monitor, classify, classify_file, evaluate, train

__all__ = ["Monitor", "MoodtideError", "classify", "classify_file", "evaluate", "train"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("moodtide.api"), name)
    raise AttributeError(f"module 'moodtide' has no attribute {name!r}")
