"""The 16 simulated daily signals of Noufaily et al. (2019), each run with one outbreak to find."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

PARAMETERS = Path(__file__).parents[2] / "shared/data/series/noufaily2019-signals.csv"
DAYS, MONITORED_DAYS = 7 * 364, 49 * 7
DATES = np.datetime64("2010-01-04") + np.arange(DAYS)  # from a Monday
SIZES = 2, 3, 5, 10
# The paper's dates are not in its parameters. These are England's, as days of a year from a Monday.
_HOLIDAYS = 88, 91, 119, 147, 238, 353, 354, 360
_SEASONAL = {5: (240, 0), 6: (150, 0), 15: (450, 209)}  # size, and the first open day of its start
_WEIGHTS = {5: np.array([1.5, 1.1, 1, 1, 1.1]), 7: np.array([1, 1, 1, 1, 1, 2, 2])}


@dataclass(frozen=True)
class Run:
    count: np.ndarray
    outbreak: slice  # from its first case to its last


def signals() -> list[dict]:
    return pl.read_csv(PARAMETERS).to_dicts()


def simulate(signal: dict, size: int, random: np.random.Generator, holidays: bool) -> Run:
    week, phi = signal["days_per_week"], signal["phi"]
    open_days = np.flatnonzero(np.arange(DAYS) % 7 < week)
    x = np.arange(1, len(open_days) + 1) + signal["shift"]
    log_mean = signal["theta"] + signal["beta"] * x
    for harmonics, period, cos, sin in (
        (signal["k1"], 52 * week, signal["gamma1"], signal["gamma2"]),
        (signal["k2"], week, signal["gamma3"], signal["gamma4"]),
    ):
        for j in range(1, harmonics + 1):
            angle = 2 * np.pi * j * x / period
            log_mean = log_mean + cos * np.cos(angle) + sin * np.sin(angle)
    mean = np.exp(log_mean)
    drawn = (
        random.poisson(mean) if phi == 1 else random.negative_binomial(mean / (phi - 1), 1 / phi)
    )

    def cases(start: int, size: int, stretch: int, weights: np.ndarray) -> np.ndarray:
        number = 0
        while number < 2:
            number = random.poisson(size * week * np.sqrt(phi * mean[start]))
        days = start + (stretch * random.lognormal(0, 0.5, number)).astype(int)
        by_day = np.bincount(days, minlength=len(mean))[: len(mean)]
        return by_day * weights[open_days % 7]

    open_count = drawn / signal["divisor"]
    if signal["seasonal_outbreak"]:
        seasonal_size, first = _SEASONAL[signal["signal"]]
        for year in range(7):
            start = year * 52 * week + first + random.integers(20)
            open_count = open_count + cases(
                start, seasonal_size, 50, np.append(_WEIGHTS[5], [1, 1])
            )
    outbreak = np.zeros(1)
    while not outbreak.any():  # one that starts on the last day may have no case in the run
        outbreak = cases(len(mean) - 1 - random.integers(49 * week), size, 4, _WEIGHTS[week])
    open_count = open_count + outbreak

    count = np.zeros(DAYS)
    count[open_days] = open_count
    for day in np.flatnonzero(np.isin(np.arange(DAYS) % 364, _HOLIDAYS)) if holidays else ():
        if week == 7:
            count[day] *= 2
        elif (following := open_days[open_days > day]).size:
            count[day] = 0
            count[following[0]] *= 1.5
    first, last = open_days[np.flatnonzero(outbreak)[[0, -1]]]
    return Run(np.rint(count), slice(first, last + 1))
