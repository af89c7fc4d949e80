"""Alerts, verdicts and prevalence as JSON. /api/openapi.json describes it."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from moodtide.console.visits import Anyone, Name, Operator
from moodtide.engine import casework
from moodtide.periods import Unit
from moodtide.records import ALL_REGIONS, AlertStatus, Row, Syndrome, Verdict
from moodtide.storage import relations
from moodtide.storage.casework import changed_since

router = APIRouter(prefix="/api")

_SEQ_MAX = 2**63 - 1


class NewVerdict(BaseModel):
    verdict: Verdict
    note: str = ""
    seq: int | None = Field(
        None, ge=0, le=_SEQ_MAX, description="The alert's, to replace a verdict."
    )


@router.get("/alerts")
def alerts(
    visit: Operator,
    after_seq: Annotated[int, Query(ge=0, le=_SEQ_MAX)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1_000,
    status: AlertStatus | None = None,
    syndrome: Syndrome | None = None,
) -> list[Row]:
    """In order of `seq`. Ask again after the last one that you saw, until the list is empty."""
    with visit.runtime.database.reading() as connection:
        return changed_since(connection, after_seq, limit, status=status, syndrome=syndrome)


@router.get("/alerts/{alert_id}")
def alert(visit: Operator, alert_id: int) -> Row:
    with visit.runtime.database.reading() as connection:
        return casework.find_alert(connection, alert_id)


@router.get("/alerts/{alert_id}/evidence")
def evidence(visit: Operator, alert_id: int) -> list[Row]:
    """Redacted posts. Reading them is audited."""
    return casework.read_evidence(visit.runtime, alert_id, visit.user.name)


@router.post(
    "/alerts/{alert_id}/verdict", responses={409: {"description": "It has another verdict"}}
)
def give_verdict(visit: Operator, alert_id: int, new: NewVerdict) -> Row:
    return casework.give_verdict(
        visit.runtime, alert_id, new.verdict, new.note, visit.user.name, new.seq
    )


@router.get("/prevalence")
def prevalence(
    visit: Anyone,
    by: Unit = Unit.WEEK,
    region: Name = ALL_REGIONS,
    frame: Name = None,
    syndrome: Syndrome | None = None,
    symptoms: bool = False,
    since: date | None = None,
    until: date | None = None,
    as_of: date | None = None,
) -> list[Row]:
    with visit.runtime.database.reading() as connection:
        return relations.prevalence(
            connection,
            by,
            symptoms=symptoms,
            since=since,
            until=until,
            as_of=as_of,
            region=region,
            measure=syndrome,
            frame=frame,
        )


@router.get("/signals")
def signals(visit: Anyone, region: Name = None, syndrome: Syndrome | None = None) -> list[Row]:
    with visit.runtime.database.reading() as connection:
        return relations.signals(connection, region=region, syndrome=syndrome)
