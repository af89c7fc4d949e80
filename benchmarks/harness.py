"""What every benchmark needs: the input, one core, and the baseline measured in the same run."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec

from moodtide.engine import synthetic

REAL_STREAM = Path(__file__).parents[2] / "shared/data/stream"
MOODTIDE = [sys.executable, "-m", "moodtide"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_megabytes: float
    output: bytes


def input_files(scratch: Path) -> list[Path]:
    """The files on the command line, or else the real stream, or else a synthetic one."""
    if files := [Path(name) for name in sys.argv[1:]] or sorted(REAL_STREAM.glob("*.jsonl.gz")):
        return files
    print("No files given, so the posts are synthetic. They are short, which flatters us.")
    posts = list(synthetic.stream(synthetic.cast(5_000, 150), 150))
    (scratch / "synthetic.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(posts))
    return [scratch / "synthetic.jsonl"]


def on_one_core(scratch: Path, *command: object) -> Timing:
    """Time a whole process, start-up included. Pinning it needs Linux."""
    core = max(os.sched_getaffinity(0))
    with (scratch / "stdout").open("w+b") as stdout, (scratch / "stderr").open("w+b") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=stdout,
            stderr=stderr,
            env=os.environ | {"MOODTIDE_KEY_FILE": str(scratch / "benchmark.key")},
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit((scratch / "stderr").read_text())
    return Timing(seconds, usage.ru_maxrss / 1024, (scratch / "stdout").read_bytes())


def baseline_rate(scratch: Path, files: list[Path]) -> float:
    return float(on_one_core(scratch, sys.executable, "-m", "benchmarks.baseline", *files).output)
