"""Insert many rows at once, each database's fastest way."""

import io

import polars as pl
import sqlalchemy as sa


def insert_rows(connection: sa.Connection, table: str, rows: pl.DataFrame) -> None:
    """`table` and the column names come from our code, never from a user."""
    if rows.is_empty():
        return
    target = f"{table} ({', '.join(rows.columns)})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * rows.width)
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", rows.rows())
    else:
        csv = io.BytesIO(rows.write_csv(include_header=False, quote_style="non_numeric").encode())
        connection.connection.cursor().copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", csv)
