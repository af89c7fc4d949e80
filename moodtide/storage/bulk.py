"""Many rows at once, in or out."""

import io
from datetime import date, datetime
from typing import Any

import polars as pl
import sqlalchemy as sa

from moodtide.storage.tables import Pseudonym

_KINDS: dict[type, pl.DataType] = {
    str: pl.String(),
    int: pl.Int64(),
    float: pl.Float64(),
    bool: pl.Boolean(),
    date: pl.Date(),
    datetime: pl.Datetime("us", "UTC"),
}


def insert_rows(connection: sa.Connection, table: str, rows: pl.DataFrame) -> None:
    """`table` and the column names come from our code, never from a user."""
    if rows.is_empty():
        return
    target = f"{table} ({', '.join(rows.columns)})"
    if connection.dialect.name == "sqlite":
        rows = rows.with_columns(pl.col(pl.Date).cast(pl.String))
        marks = ", ".join("?" * rows.width)
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", rows.rows())
    else:
        csv = io.BytesIO(rows.write_csv(include_header=False, quote_style="non_numeric").encode())
        connection.connection.cursor().copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", csv)


def _kind_of(column: sa.ColumnElement[Any]) -> pl.DataType:
    if isinstance(column.type, Pseudonym):
        return pl.String()
    return _KINDS[getattr(column.type, "impl_instance", column.type).python_type]


def read_rows(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> pl.DataFrame:
    """The columns have the same types from either database, even when there is no row."""
    schema = {column.name: _kind_of(column) for column in query.selected_columns}
    return pl.DataFrame([tuple(row) for row in connection.execute(query)], schema, orient="row")
