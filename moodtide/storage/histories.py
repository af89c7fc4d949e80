"""Authors' stored posts, as escalation reads them."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import sqlalchemy as sa

from moodtide.records import UNPLACED, Observation
from moodtide.storage.database import statement
from moodtide.storage.tables import Pseudonym, episodes, posts

_AUTHORS_PER_QUERY = 500


def in_groups(authors: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(authors)
    for start in range(0, len(ordered), _AUTHORS_PER_QUERY):
        yield ordered[start : start + _AUTHORS_PER_QUERY]


def read(
    connection: sa.Connection, authors: Collection[str], since: int = UNPLACED + 1
) -> defaultdict[str, list[Observation]]:
    query = (
        statement("histories")
        .bindparams(sa.bindparam("authors", type_=Pseudonym, expanding=True))
        .columns(author=Pseudonym, key=Pseudonym)
    )
    found = defaultdict(list)
    for author, *post in connection.execute(query, {"authors": [*authors], "since": since}).all():
        found[author].append(Observation(*post))
    return found


def authors_with_positives(connection: sa.Connection) -> list[str]:
    positive = sa.select(posts.c.author).where(posts.c.fingerprint.is_not(None))
    return list(connection.scalars(positive.distinct()))


def with_positive_history(connection: sa.Connection, authors: set[str]) -> set[str]:
    """Those who have an alert, or a positive post that is monitored at author level."""
    alerted = sa.select(episodes.c.author).where(episodes.c.author.in_(authors))
    positive = sa.select(posts.c.author).where(
        posts.c.author.in_(authors), posts.c.fingerprint.is_not(None)
    )
    return set(connection.scalars(alerted.union(positive)))
