"""Collectors. A cursor is the set of spans that a frame has covered, so a gap is simply work left.

twarc is imported only when a collector runs, so this package loads without the `stream` extra.
"""

from moodtide.engine.collecting.compliance import honour_deletions
from moodtide.engine.collecting.searching import search_recent
from moodtide.engine.collecting.timelines import read_timelines

__all__ = ["honour_deletions", "read_timelines", "search_recent"]
