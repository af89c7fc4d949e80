"""A tile map of the US states, in which a small state is as easy to read as a large one."""

from collections.abc import Sequence
from typing import NamedTuple

from moodtide.records import Row

_LAYOUT = """
.. .. .. .. .. .. .. .. .. .. ME
AK .. .. .. .. WI .. .. .. VT NH
WA ID MT ND MN IL MI .. NY MA ..
OR NV WY SD IA IN OH PA NJ CT RI
CA UT CO NE MO KY WV VA MD DE ..
.. AZ NM KS AR TN NC SC DC .. ..
.. .. .. OK LA MS AL GA .. .. ..
HI .. .. TX .. .. .. .. FL .. ..
"""
SHADES = 4


class Tile(NamedTuple):
    state: str  # "" for a blank
    rate: Row | None
    shade: int  # from 1; 0 has no figure


def us_tiles(rates: Sequence[Row]) -> list[Tile]:
    by_state = {
        rate["region"][3:]: rate
        for rate in rates
        if rate["region"].startswith("US-") and rate["reliability"] != "unreliable"
    }
    top = max((rate["rate"] or 0 for rate in by_state.values()), default=0) or 1
    tiles = []
    for state in _LAYOUT.replace("..", ".").split():
        rate = by_state.get(state)
        has_figure = rate is not None and rate["rate"] is not None
        shade = min(SHADES, 1 + int(SHADES * rate["rate"] / top)) if rate and has_figure else 0
        tiles.append(Tile(state.strip("."), rate, shade))
    return tiles
