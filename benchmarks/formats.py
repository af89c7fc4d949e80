"""`run` on the same synthetic posts in each format, on one core, and the cost of a cold start."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import MOODTIDE, Timing, on_one_core
from moodtide.engine import synthetic
from moodtide.engine.feeding import file_batches
from moodtide.ingest.pseudonyms import Pseudonyms
from tests.support.formats import WRITERS, write

PEOPLE, DAYS = 4_000, 100
REFERENCE = "v2.jsonl"


def write_posts(scratch: Path, name: str, people: int) -> int:
    posts = list(synthetic.stream(synthetic.cast(people, DAYS), DAYS))
    write(name, posts, scratch)
    return len(posts)


def run(scratch: Path, name: str, people: int) -> tuple[int, Timing]:
    # Written elsewhere, because Linux counts a parent's memory in its child's peak.
    with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
        posts = elsewhere.submit(write_posts, scratch, name, people).result()
    db = scratch / f"{name}-{people}.db"
    return posts, on_one_core(scratch, *MOODTIDE, "run", scratch / name, "--db", db)


def main(scratch: Path) -> None:
    timings = {name: run(scratch, name, PEOPLE) for name in WRITERS}
    posts, reference = timings[REFERENCE]
    print(f"{f'{posts:,} posts':<20}{'seconds':>9}{'ratio':>8}{'peak MB':>9}")
    for name, (_, timing) in timings.items():
        ratio = timing.seconds / reference.seconds
        print(f"{name:<20}{timing.seconds:>9.1f}{ratio:>7.1f}x{timing.peak_megabytes:>9,.0f}")

    started = time.process_time()
    batches = file_batches([scratch / "jetstream.jsonl"], "", Pseudonyms(bytes(32)), [])
    read = sum(sum(batch.tally.values()) + len(batch.posts) for batch in batches)
    print(
        f"Jetstream events become posts at {read / (time.process_time() - started):,.0f} a second."
    )

    more, large = run(scratch, REFERENCE, 10 * PEOPLE)
    print(f"{more / posts:.1f}x the posts took {large.seconds / reference.seconds:.1f}x ", end="")
    print(f"as long, in {large.peak_megabytes:,.0f} MB.")

    (one := scratch / "one.jsonl").write_text('{"text": "I feel low"}\n')
    for arguments in ["--help"], ["classify", one]:
        cold = on_one_core(scratch, *MOODTIDE, *arguments)
        print(f"moodtide {arguments[0]} starts and ends in {cold.seconds:.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
