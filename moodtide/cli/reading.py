"""Commands that read what the pipeline has found."""

from typing import Annotated

import typer

import moodtide
from moodtide.cli.options import Config, Day, Db, Format, OneSyndrome, OutputFormat, findings
from moodtide.cli.output import show
from moodtide.records import AlertStatus, CaseStatus, Source

app = typer.Typer()

ALERT_COLUMNS = "alert_id", "author", "syndrome", "raised_at", "status", "priority", "reason"


@app.command()
def alerts(
    db: Db = None,
    config: Config = None,
    format: OutputFormat = Format.TABLE,
    status: AlertStatus | None = None,
    syndrome: OneSyndrome = None,
    since: Day = None,
) -> None:
    """List every alert, oldest first."""
    with findings(db, config) as found:
        show(found.alerts(status=status, syndrome=syndrome, since=since), format, ALERT_COLUMNS)


@app.command()
def cases(
    db: Db = None,
    config: Config = None,
    format: OutputFormat = Format.TABLE,
    status: CaseStatus | None = None,
    syndrome: OneSyndrome = None,
) -> None:
    """List the escalated authors, with the state of each case."""
    with findings(db, config) as found:
        show(found.cases(status=status, syndrome=syndrome), format)


@app.command()
def ledger(
    db: Db = None,
    config: Config = None,
    format: OutputFormat = Format.TABLE,
    detail: Annotated[bool, typer.Option("--detail", help="Split by frame and reason.")] = False,
) -> None:
    """Show what became of every input record."""
    with findings(db, config) as found:
        show(found.ledger(detail=detail), format)


@app.command()
def pseudonym(source: Source, ids: list[str], db: Db = None, config: Config = None) -> None:
    """Print the pseudonyms of authors whose ids you already know. There is no way back."""
    with moodtide.Monitor(db, config=config) as monitor:
        print(*monitor.pseudonyms(source, ids), sep="\n")
