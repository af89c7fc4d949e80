"""What every benchmark needs: a scratch folder, timings on one core, and Markdown tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from deploy.local.stack import MOODTIDE

ROOT = Path(__file__).parents[1]

# Imports and loading the model are left out, as they are from the baseline.
_TIMED_CALL = """
import time, moodtide
moodtide.classify("Load the model."), moodtide.Monitor, moodtide.detect
{setup}
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Work in a new folder, with a pseudonym key of its own."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["MOODTIDE_KEY_FILE"] = f"{folder}/keys/pseudonym.key"
        os.environ["PYTHONPATH"] = str(ROOT)
        yield


def time_process(*command: object) -> Timing:
    """On one core, start-up included. Its output is left in the file `stdout`."""
    launcher = [sys.executable, "-S", ROOT / "benchmarks/pinned.py", "timing", *command]
    with Path("stdout").open("wb") as stdout:
        done = subprocess.run([*map(str, launcher)], stdout=stdout, stderr=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.stderr.decode())
    seconds, cpu_seconds, kibibytes = map(float, Path("timing").read_text().split())
    return Timing(seconds, cpu_seconds, kibibytes / 1024)


def time_command(*arguments: object) -> Timing:
    return time_process(*MOODTIDE, *arguments)


def time_call(call: str, setup: str = "") -> Timing:
    """A line of Python, in a process of its own."""
    whole = time_process(sys.executable, "-c", _TIMED_CALL.format(setup=setup, call=call))
    return replace(whole, seconds=float(Path("stdout").read_text()))


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def baseline_rate(file: Path) -> float:
    """Posts a second of the paper's network."""
    time_process(sys.executable, "-m", "benchmarks.baseline", file)
    return float(Path("stdout").read_text())


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
