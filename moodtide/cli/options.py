"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from moodtide.records import Syndrome


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


Db = Annotated[
    str | None,
    Option(metavar="PATH|URL", help="The database; also MOODTIDE_DB.", show_default="moodtide.db"),
]
Config = Annotated[Path | None, Option(help="A TOML file of settings; also MOODTIDE_CONFIG.")]
Model = Annotated[Path | None, Option(help="A model bundle.", show_default="the shipped model")]
OutputFormat = Annotated[Format, Option("--format", help="json is JSON Lines.")]
Kafka = Annotated[
    str | None, Option(metavar="HOST:PORT", help="Kafka's brokers; also MOODTIDE_KAFKA.")
]
MetricsPort = Annotated[int | None, Option(min=1, max=65535, help="Serve Prometheus metrics here.")]
OneSyndrome = Annotated[Syndrome | None, Option(help="Only this syndrome.")]
