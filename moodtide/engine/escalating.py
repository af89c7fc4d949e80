"""Bring authors' alerts into line with their stored posts.

Most authors have a few posts, which are simply read again. A busy author's course is saved, so that
only their later posts are. A post from before that point spoils it, and the roll-up job then reads
their history once, however many such posts came.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

import msgspec
import sqlalchemy as sa

from moodtide.aggregator.escalation import Course
from moodtide.aggregator.reconciliation import reconcile
from moodtide.aggregator.rule import Rule
from moodtide.records import Alert, Episode, Observation, shard_of
from moodtide.storage import courses, episodes, histories
from moodtide.storage.database import Database, lock_shards

POSTS_REREAD_MAX = 400  # past this, the course is saved up to the last quarter of them


def escalate(
    connection: sa.Connection, authors: Collection[str], rule: Rule, now: datetime
) -> None:
    """The caller holds these authors' shards."""
    before: list[Alert] = []
    changed: list[Alert] = []
    new: list[Episode] = []
    for some in histories.in_groups(authors):
        alerts = episodes.alerts_of(connection, some)
        for course, posts in _unfollowed(connection, some, rule):
            _follow(connection, course, posts)
            corrections, unalerted = reconcile(alerts[course.author], course.episodes)
            before += alerts[course.author]
            changed += corrections
            new += unalerted
    episodes.save_alerts(connection, before, changed, new, now)


def replay_spoiled(database: Database, rule: Rule, now: datetime) -> None:
    with database.reading() as connection:
        authors = courses.spoiled(connection)
    for author in authors:
        with database.writing() as connection:
            lock_shards(connection, [shard_of(author)])
            courses.discard(connection, [author])
            escalate(connection, [author], rule, now)


def _unfollowed(
    connection: sa.Connection, authors: Sequence[str], rule: Rule
) -> Iterator[tuple[Course, list[Observation]]]:
    """Each author's course so far, and their posts after it. A spoiled one is left out."""
    afresh = set(authors)
    for author, until, state in courses.saved(connection, authors):
        if state is None:
            afresh.remove(author)
        elif (course := msgspec.msgpack.decode(state, type=Course)).rule == rule:
            afresh.remove(author)
            yield course, histories.read_since(connection, author, until)
    whole = histories.read(connection, afresh)
    yield from ((Course(author, rule), whole[author]) for author in sorted(afresh))


def _follow(connection: sa.Connection, course: Course, posts: list[Observation]) -> None:
    if len(posts) > POSTS_REREAD_MAX:
        until = posts[-POSTS_REREAD_MAX // 4].at  # so a post that is a little late spoils nothing
        settled = bisect_left(posts, until, key=lambda post: post.at)
        course.follow(posts[:settled])
        courses.save(connection, course.author, until, msgspec.msgpack.encode(course))
        posts = posts[settled:]
    course.follow(posts)
