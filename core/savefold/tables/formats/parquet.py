"""Parquet files that hold an ordinary table. Cloud exports are summarised instead, and never become cells."""

import io
from decimal import Decimal

from savefold.common.errors import InputError
from savefold.tables.table import Cell, Contents, Row, Table, check_size

PARQUET = b"PAR1"
DAMAGED = (
    "it cannot be read as Parquet: it is damaged, encrypted or still being written",
    "Copy or export it again.",
)
_AS_THEY_ARE = frozenset(("double", "date", "timestamp", "bigint", "integer", "decimal"))


def read_parquet(file: str, data: bytes) -> Contents:
    from savefold.tables.engine import FILE, Unreadable, connected, quoted

    try:
        with connected(io.BytesIO(data)) as connection:
            columns = connection.execute(f"FROM read_parquet({FILE}) LIMIT 0").description
            ((count,),) = connection.execute(f"SELECT count(*) FROM read_parquet({FILE})").fetchall()
            check_size(count, len(columns), file)
            cells = ", ".join(
                quoted(name) + ("" if kind.id in _AS_THEY_ARE else "::VARCHAR") for name, kind, *_ in columns
            )
            # A table of the engine's own is held to its memory limit, however far the file unpacks.
            connection.execute(f"CREATE TABLE cells AS SELECT {cells} FROM read_parquet({FILE})")
            found = connection.execute("FROM cells").fetchall()
    except Unreadable:
        raise InputError(*DAMAGED, file=file) from None
    rows: list[Row] = [[name for name, *_ in columns], *([*map(_cell, row)] for row in found)]
    return Contents([Table(file, None, lambda: rows)])


def _cell(value: Cell | Decimal | None) -> Cell:
    if isinstance(value, Decimal):
        return float(value)
    return "" if value is None or value != value else value
