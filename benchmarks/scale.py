"""A Postgres database of ten million posts: adding a day, analysts' queries, and every page."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import requests

from moodtide import Monitor
from moodtide.engine import jobs, synthetic
from moodtide.engine.feeding import file_batches
from moodtide.engine.runtime import Runtime
from moodtide.periods import DAY_SECONDS
from moodtide.records import Batch, Post
from tests.support import browser, servers
from tests.support.posts import sql, write_lines

POSTS = int(os.environ.get("POSTS", 10_000_000))
DAYS, BATCH = 200, 10_000
AUTHORS, BUSY_AUTHORS, BUSY_SHARE = POSTS // 10, 10, 0.01
REQUESTS = 20
COOKBOOK = Path(__file__).parents[1] / "docs/cookbook.md"
PAGES = "/", "/alerts", "/alerts/{}", "/trends", "/model", "/sample", "/users"
CALLS = "/api/alerts", "/api/alerts/{}/evidence", "/api/prevalence", "/api/signals"


def day_of_posts(day: int, patterns: list[Post], regions: list[str]) -> Iterator[Batch]:
    """Synthetic texts, by a million quiet authors and a few who post all day."""
    random, count = np.random.default_rng(day), POSTS // DAYS
    is_busy = random.random(count) < BUSY_SHARE
    authors = random.integers(np.where(is_busy, BUSY_AUTHORS, AUTHORS)).tolist()
    start = int(synthetic.START.timestamp()) + day * DAY_SECONDS
    posts = [
        Post(
            f"{author * 0x9E3779B97F4A7C15 % 2**64:016x}",
            random.bytes(8).hex(),
            start + n * DAY_SECONDS // count,
            patterns[pattern].text,
            patterns[pattern].cues,
            regions[author % len(regions)],
        )
        for n, (author, pattern) in enumerate(
            zip(authors, random.integers(len(patterns), size=count).tolist(), strict=True)
        )
    ]
    return (Batch("files", posts[n : n + BATCH]) for n in range(0, count, BATCH))


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def add_day(runtime: Runtime, batches: Iterator[Batch]) -> None:
    for batch in batches:
        runtime.process([batch])
    jobs.run_after_ingestion(runtime)


def time_pages(db: str, alert_id: int) -> None:
    with browser.console(db) as (address, link), requests.Session() as visitor:
        visitor.get(link).raise_for_status()
        for path in *PAGES, *CALLS:
            url = address.rstrip("/") + path.format(alert_id)
            visitor.get(url).raise_for_status()
            times = [seconds(partial(visitor.get, url)) for _ in range(REQUESTS)]
            print(f"{path.format('ID'):<28} p95 {1_000 * np.percentile(times, 95):>7,.0f} ms")


def measure(monitor: Monitor, empty: Runtime, full: Runtime, scratch: Path) -> None:
    file = write_lines(synthetic.stream(synthetic.cast(1_000, 100), 100), scratch / "posts.jsonl")
    patterns = [post for b in file_batches([file], "", full.pseudonyms, []) for post in b.posts]
    day = partial(day_of_posts, patterns=patterns, regions=sorted({p.region for p in patterns}))
    for number in range(DAYS):
        full.process(list(day(number)))
    jobs.run_after_ingestion(full)
    sql(monitor, "ANALYZE")
    add_day(empty, day(DAYS - 1))  # loads the model, and makes the tables
    small, large = (seconds(partial(add_day, runtime, day(DAYS))) for runtime in (empty, full))
    print(f"Adding {POSTS // DAYS:,} posts took {small:.1f} s on one day's database, ", end="")
    print(f"and {large:.1f} s on {POSTS:,} posts: {large / small:.1f}x.")

    sizes = "SELECT pg_database_size(current_database()) - pg_total_relation_size('evidence')"
    print(f"Stored {sql(monitor, sizes)[0][0] / POSTS:.0f} bytes a post, evidence aside.")
    queries = re.findall(r"```sql\n(.*?)```", COOKBOOK.read_text(), re.DOTALL)
    times = [seconds(partial(sql, monitor, query)) for query in queries]
    print("Cookbook queries, in ms:", *(f"{1_000 * taken:.0f}" for taken in times))
    ((alerts, latest),) = sql(monitor, "SELECT count(*), max(alert_id) FROM alerts")
    print(f"Pages, with {alerts:,} alerts:")
    time_pages(monitor.settings.db, latest)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, servers.postgres() as postgres:
        os.environ["MOODTIDE_KEY_FILE"] = f"{folder}/benchmark.key"
        with (
            Monitor(postgres.new_database()) as small_db,
            Monitor(postgres.new_database()) as large_db,
            closing(Runtime(small_db.settings)) as small_runtime,
            closing(Runtime(large_db.settings)) as large_runtime,
        ):
            measure(large_db, small_runtime, large_runtime, Path(folder))
