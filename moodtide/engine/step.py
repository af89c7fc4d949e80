"""The batch step: classify, store and escalate. Every engine calls it, and none holds a rule."""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter

import polars as pl

from moodtide.aggregator.accounts import personal_score
from moodtide.aggregator.copies import fingerprint
from moodtide.aggregator.rule import Rule
from moodtide.classifier.inference import Classifier
from moodtide.engine.escalating import escalate
from moodtide.records import AUDIT_KEY_SUFFIX, UNPLACED, Batch, Tally, shard_of
from moodtide.storage import catalogue, ledger
from moodtide.storage.database import Database, lock_shards
from moodtide.storage.posts import store_posts

_FRAME = attrgetter("frame", "aggregate_only")


def process(
    batches: Sequence[Batch],
    database: Database,
    classifier: Classifier,
    rule: Rule,
    now: datetime,
    rescore: bool = False,
) -> Tally:
    """Commit the batches in one transaction, and return their records' outcomes.

    Delivery may be at least once: a batch whose id is already committed changes nothing.
    """
    by_id = {batch.id: batch for batch in batches}
    scored = score_batches(by_id.values(), classifier)
    bundle = classifier.bundle
    total: Tally = Counter()
    with database.writing() as connection:
        lock_shards(connection, map(shard_of, scored["author"].str.head(1).unique()))
        fresh = [by_id[id] for id in ledger.claim_batches(connection, by_id, now)]
        model_id = catalogue.model_id(
            connection,
            bundle.version,
            sensitivity=bundle.manifest.sensitivity,
            specificity=bundle.manifest.specificity,
            error_rates=bundle.manifest.error_rates,
        )
        touched: set[str] = set()
        for (frame, aggregate_only), group in groupby(sorted(fresh, key=_FRAME), _FRAME):
            framed = list(group)
            posts = scored.filter(pl.col("batch").is_in([batch.id for batch in framed]))
            if aggregate_only:
                posts = posts.with_columns(text=None, fingerprint=None)
            frame_id = catalogue.frame_id(connection, frame, aggregate_only)
            tally, authors = store_posts(
                connection,
                frame_id,
                posts.with_columns(model_id=model_id),
                now,
                rescore=rescore,
                one_is_enough=rule.min_posts == 1,
            )
            tally = sum((batch.tally for batch in framed), tally)
            ledger.record_outcomes(connection, frame_id, tally, now)
            total += tally
            if not aggregate_only:
                touched |= authors
        escalate(connection, touched, rule, now)
    return total


def score_batches(batches: Collection[Batch], classifier: Classifier) -> pl.DataFrame:
    """The posts as they are stored, with `text` only where it is kept as evidence."""
    posts = [post for batch in batches for post in batch.posts]
    texts = [post.text for post in posts]
    scores = classifier.score(texts)
    is_positive = scores["label"] != "normal"
    fingerprints = [
        fingerprint(text) if positive else None
        for text, positive in zip(texts, is_positive.to_list(), strict=True)
    ]
    rows = pl.DataFrame(
        [
            pl.Series("batch", [batch.id for batch in batches for _ in batch.posts], pl.String),
            pl.Series("author", [post.author for post in posts], pl.String),
            pl.Series("key", [post.key for post in posts], pl.String),
            pl.Series("at", [post.at for post in posts], pl.Int64),
            pl.Series("cues", [post.cues for post in posts], pl.Int64),
            pl.Series("region", [post.region for post in posts], pl.String),
            pl.Series("text", texts, pl.String),
            pl.Series("fingerprint", fingerprints, pl.Int64),
            # A later edit wins. Between other copies of one moment, any fixed order will do.
            pl.Series(
                "revision",
                [
                    post.edited << 30
                    | zlib.crc32(f"{post.region}{post.text}".encode(), post.cues) >> 2
                    for post in posts
                ],
                pl.Int64,
            ),
        ]
    )
    is_audited = pl.col("key").str.ends_with(AUDIT_KEY_SUFFIX)
    return rows.with_columns(
        scores["depression"],
        scores["anxiety"],
        scores["symptoms"],
        scores["unfamiliar"],
        confidence=1 - scores["p_normal"],
        fingerprint=pl.when(pl.col("at") != UNPLACED).then("fingerprint"),
        personal=personal_score(pl.col("cues")),
        text=pl.when(is_audited | is_positive).then("text"),
    )
