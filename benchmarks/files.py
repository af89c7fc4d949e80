"""`classify` and `run` on one core, beside the paper's Keras network."""

import sys
import tempfile
from pathlib import Path

import msgspec

from benchmarks.harness import MOODTIDE, baseline_rate, input_files, on_one_core
from moodtide.ingest.entries import RawPost
from moodtide.ingest.files import read_entries

# The library call alone, as the baseline is `predict` alone. Every text is new to it.
TIME_THE_CALL = """
import json, sys, time, moodtide
texts = [json.loads(line)["text"] for line in open(sys.argv[1], encoding="utf-8")]
moodtide.classify(["Load the model."])
started = time.perf_counter()
moodtide.classify(texts)
print(time.perf_counter() - started)
"""


def report(name: str, rate: float, baseline: float, megabytes: float | None = None) -> None:
    memory = f"{megabytes:,.0f}" if megabytes else "-"
    print(f"{name:<36}{rate:>14,.0f}{rate / baseline:>9.1f}x{memory:>10}")


def main(scratch: Path) -> None:
    files = input_files(scratch)
    texts, posts = scratch / "texts.jsonl", 0
    with texts.open("wb") as lines:
        for file in files:
            for entry in read_entries(file):
                if isinstance(entry, RawPost):
                    lines.write(msgspec.json.encode({"text": entry.text}) + b"\n")
                    posts += 1

    print(f"{f'{posts:,} posts, one core':<36}{'posts a second':>14}{'ratio':>10}{'peak MB':>10}")
    baseline = baseline_rate(scratch, files)
    report("The paper's network, Keras predict", baseline, baseline)
    call = on_one_core(scratch, sys.executable, "-c", TIME_THE_CALL, texts)
    report("moodtide.classify(texts)", posts / float(call.output), baseline)
    for name, *arguments in (
        ("classify", texts, "--format", "json"),
        ("run", *files, "--db", scratch / "benchmark.db"),
    ):
        timing = on_one_core(scratch, *MOODTIDE, name, *arguments)
        report(f"moodtide {name}", posts / timing.seconds, baseline, timing.peak_megabytes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
