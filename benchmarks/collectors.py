"""`collect --once` from each platform's mock. The mocks are slow, so CPU time is what counts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks import workloads
from benchmarks.harness import heading, row, scratch_folder, time_command
from moodtide import Monitor
from tests.support import mock_open_networks as mocks
from tests.support.deployment import write_settings
from tests.support.formats import jetstream_event, status
from tests.support.mock_x import TOKEN, MockX
from tests.support.posts import ledger, tweet


def recent_posts(count: int) -> list[dict]:
    """From 50 minutes ago to 5, each a match for the shipped query and hashtag."""
    start, step = datetime.now(UTC) - timedelta(minutes=50), timedelta(minutes=45) / count
    texts = (record["text"] for record in workloads.remixed(count, count, list))
    return [
        tweet(n, n, text=f"I am depressed. {text} #depression")
        | {"created_at": (start + n * step).isoformat()}
        for n, text in enumerate(texts, start=1)
    ]


@contextmanager
def x(posts: list[dict]) -> Iterator[dict]:
    os.environ["MOODTIDE_X_BEARER_TOKEN"] = TOKEN
    with MockX() as mock:
        mock.posts = posts
        yield {"api_url": mock.url, "frames": ["depressed"], "monthly_posts": 10**9}


@contextmanager
def bluesky(posts: list[dict]) -> Iterator[dict]:
    live = tweet(0, created_at=(datetime.now(UTC) + timedelta(minutes=9)).isoformat())
    with mocks.jetstream() as mock:
        mock.events = [jetstream_event(post) for post in (*posts, live)]
        yield {"jetstream_url": f"ws://{mock.address}/subscribe"}


@contextmanager
def mastodon(posts: list[dict]) -> Iterator[dict]:
    with mocks.mastodon() as mock:
        mock.statuses = [status(post) for post in posts]
        yield {"mastodon_server": f"http://{mock.address}", "hashtags": ["depression"]}


def main() -> None:
    heading("Collectors:", "Method", "Posts stored", "CPU seconds", "Peak MB")
    for method, serving, large in (
        ("recent", x, 5_000),
        ("bluesky", bluesky, 200_000),
        ("mastodon", mastodon, 5_000),
    ):
        for count in 100, large:
            with serving(recent_posts(count)) as settings:
                db = f"{method}-{count}.db"
                config = write_settings(Path("c.toml"), db=db, collect={"basis": "test"} | settings)
                timing = time_command("collect", "--once", "--method", method, "--config", config)
            with Monitor(db) as monitor:
                stored = ledger(monitor)["stored"]
            row(
                f"`{method}`", f"{stored:,}", f"{timing.cpu_seconds:.1f}", f"{timing.megabytes:.0f}"
            )


if __name__ == "__main__":
    with scratch_folder():
        main()
