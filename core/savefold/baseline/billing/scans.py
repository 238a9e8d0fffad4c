"""An export's rows as SQL, in each format. No text from the file enters a query, other than quoted names."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from savefold.baseline.billing.layouts import ExportHeader, export_header
from savefold.tables.engine import FILE, Connection, quoted

_BUFFER_BYTES = 8 * 1024**2


class ExportColumn(NamedTuple):
    sql: str
    type: str = "varchar"

    @property
    def text(self) -> str:
        nested = self.type in ("list", "map", "struct")
        return f"to_json({self.sql})::VARCHAR" if nested else f"{self.sql}::VARCHAR"


class Scan(NamedTuple):
    header: ExportHeader
    rows: str
    columns: Sequence[ExportColumn]
    row_number: str = "NULL::BIGINT"
    once: bool = False
    """The rows cannot be read a second time."""


def csv_scan(header: ExportHeader, separator: str) -> Scan:
    columns = [ExportColumn(f"c{at}") for at in range(len(header.names))]
    types = ", ".join(f"{column.sql}: 'VARCHAR'" for column in columns)
    options = (
        f"""delim = '{separator}', quote = '"', escape = '"', nullstr = ['', 'NULL', 'null'], """
        f"header = true, auto_detect = false, compression = 'none', buffer_size = {_BUFFER_BYTES}"
    )
    return Scan(header, f"read_csv({FILE}, columns = {{{types}}}, {options})", columns)


def json_scan(header: ExportHeader) -> Scan:
    """Each value is read as text, and a list as its JSON."""
    paths = [[quoted(part) for part in name.split(".", 1)] for name in header.names]
    fields: dict[str, list[str]] = defaultdict(list)
    for outer, *inner in paths:
        fields[outer] += [f"{name} VARCHAR" for name in inner]
    types = {name: f"STRUCT({', '.join(own)})" if own else "VARCHAR" for name, own in fields.items()}
    listed = ", ".join(f"{name}: {_literal(type)}" for name, type in types.items())
    options = "format = 'newline_delimited', compression = 'uncompressed'"
    rows = f"read_json({FILE}, columns = {{{listed}}}, {options}) AS export"
    return Scan(header, rows, [ExportColumn(".".join(["export", *path])) for path in paths])


def parquet_scan(connection: Connection) -> Scan | None:
    """None if it is no export. A nested column is listed whole, and then field by field."""
    rows, found = f"read_parquet({FILE})", {}
    for name, kind, *_ in connection.execute(f"FROM {rows} LIMIT 0").description:
        found[name] = ExportColumn(quoted(name), kind.id)
        fields: Any = kind.children if kind.id == "struct" else ()
        for inner, of_inner in fields:
            found[f"{name}.{inner}"] = ExportColumn(f"{quoted(name)}.{quoted(inner)}", of_inner.id)
    header = export_header(list(found))
    return Scan(header, rows, [*found.values()]) if header else None


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
