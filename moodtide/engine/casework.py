"""What an operator does, from the console, the API or a terminal. Each act is audited."""

from collections.abc import Iterable

import sqlalchemy as sa

from moodtide.engine.runtime import Runtime
from moodtide.errors import MoodtideError
from moodtide.ingest.edge import pseudonymise_deletion
from moodtide.ingest.entries import RawDeletion
from moodtide.periods import moment
from moodtide.records import AUDIT_KEY_SUFFIX, LABELS, Row, Verdict, symptom_names
from moodtide.storage import casework, relations

NOTE_CHARACTERS_MAX = 2_000
_ALERT_IDS = range(2**63)


class NotFoundError(MoodtideError):
    pass


class ConflictError(MoodtideError):
    """Someone else got there first."""


def find_alert(connection: sa.Connection, alert_id: int) -> Row:
    if alert_id in _ALERT_IDS and (found := relations.alerts(connection, alert_id=alert_id)):
        return found[0]
    raise NotFoundError(f"there is no alert {alert_id}")


def read_evidence(
    runtime: Runtime, alert_id: int, actor: str, limit: int | None = None
) -> list[Row]:
    with runtime.database.writing() as connection:
        find_alert(connection, alert_id)
        casework.audit(connection, actor, "read_evidence", runtime.now(), alert_id=alert_id)
        return [_readable(post) for post in casework.evidence_of(connection, alert_id, limit)]


def read_audit_sample(runtime: Runtime, actor: str, limit: int) -> list[Row]:
    with runtime.database.writing() as connection:
        casework.audit(connection, actor, "read_audit_sample", runtime.now())
        return [_readable(post) for post in casework.audit_sample(connection, limit)]


def give_verdict(
    runtime: Runtime, alert_id: int, verdict: Verdict, note: str, actor: str, seen_seq: int | None
) -> Row:
    if len(note) > NOTE_CHARACTERS_MAX or "\0" in note:
        raise MoodtideError(f"a note is plain text of at most {NOTE_CHARACTERS_MAX:,} characters")
    with runtime.database.writing() as connection:
        find_alert(connection, alert_id)
        if not casework.set_verdict(connection, alert_id, verdict, seen_seq, runtime.now()):
            alert = find_alert(connection, alert_id)
            raise ConflictError(
                f"alert {alert_id} already has the verdict '{alert['verdict']}', at seq "
                f"{alert['seq']}. Yours was not saved: look again before you replace it"
            )
        details = {"alert_id": alert_id, "verdict": verdict, "note": note}
        casework.audit(connection, actor, "give_verdict", runtime.now(), **details)
        return find_alert(connection, alert_id)


def assign(runtime: Runtime, alert_id: int, name: str | None, seen: str | None, actor: str) -> None:
    with runtime.database.writing() as connection:
        find_alert(connection, alert_id)
        if not casework.set_assignee(connection, alert_id, name, seen, runtime.now()):
            now_with = find_alert(connection, alert_id)["assignee"] or "nobody"
            raise ConflictError(f"alert {alert_id} has meanwhile been assigned to {now_with}")
        casework.audit(
            connection, actor, "assign", runtime.now(), alert_id=alert_id, note=name or ""
        )


def correct_post(runtime: Runtime, author: str, key: str, label: str, actor: str) -> None:
    if label not in LABELS:
        raise MoodtideError(f"a label is one of {', '.join(LABELS)}")
    with runtime.database.writing() as connection:
        if not casework.correct(connection, author, key, label):
            raise NotFoundError("that post's text is no longer held")
        casework.audit(connection, actor, "correct_post", runtime.now(), note=label)


def erase(runtime: Runtime, deletions: Iterable[RawDeletion], actor: str) -> int:
    """Erase by real ids. Return how many posts went."""
    total = runtime.erase([pseudonymise_deletion(raw, runtime.pseudonyms) for raw in deletions])
    with runtime.database.writing() as connection:
        casework.audit(connection, actor, "erase", runtime.now(), note=f"{total} posts")
    if runtime.database.needs_scrub():
        runtime.database.scrub()
    return total


def export_labels(runtime: Runtime, actor: str) -> list[Row]:
    """A sampled post that nobody has labelled has the model's label, and its `source` says so."""
    with runtime.database.writing() as connection:
        posts = casework.labelled_texts(connection)
        casework.audit(
            connection, actor, "export_labels", runtime.now(), note=f"{len(posts)} posts"
        )
    return [
        {
            "text": post["text"],
            "label": post["correction"] or _label(post),
            "author_id": post["author"],
            "source": _source(post),
        }
        for post in posts
    ]


def _source(post: Row) -> str:
    if not post["key"].endswith(AUDIT_KEY_SUFFIX):
        return "correction"
    return "audit sample" if post["correction"] else "audit sample, model-labelled"


def _label(post: Row) -> str:
    return next((name for name in LABELS[1:] if post[name]), LABELS[0])


def _readable(post: Row) -> Row:
    return {
        "posted_at": moment(post["at"]),
        "label": _label(post),
        "confidence": post["confidence"],
        "symptoms": list(symptom_names(post["symptoms"])),
        **{name: post[name] for name in ("text", "correction", "author", "key")},
    }
