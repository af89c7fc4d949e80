"""Bring a database to this release's schema.

Migrations change tables only. Views, functions and grants hold no data, so they are made afresh.
"""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from moodtide.errors import MoodtideError
from moodtide.storage.database import SQL, statement

# The history comes first, because other views read it.
_VIEWS = sorted((SQL / "views").glob("*.sql"), key=lambda v: (v.stem != "prevalence_history", v))
# The only parts of the views that the two databases spell differently.
_SPELLINGS = {
    "sqlite": {
        "an_hour_ago": "datetime('now', '-1 hour')",
        "author_as_text": "printf('%016x', author)",
    },
    "postgresql": {
        "an_hour_ago": "now() - interval '1 hour'",
        "author_as_text": "lpad(to_hex(author), 16, '0')",
    },
}


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(connection: sa.Connection) -> None:
    dialect = connection.dialect.name
    tables = sa.inspect(connection).get_table_names()
    if tables and not {"alembic_version", "installation"} <= set(tables):
        raise MoodtideError("this is not a moodtide database: it holds other tables")
    for view in reversed(_VIEWS):
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {view.stem}")
    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError as error:
        raise MoodtideError(f"the database is from a newer moodtide: {error}") from error
    for view in _VIEWS:
        definition = view.read_text(encoding="utf-8")
        connection.execute(
            sa.text(definition.format(figures=statement("figures"), **_SPELLINGS[dialect]))
        )
    if dialect == "postgresql":
        connection.execute(statement("postgres/functions"))
        connection.execute(statement("postgres/roles"))
