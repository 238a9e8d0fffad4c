"""The tables and stated amounts of a file. A report is searched for them once, and not at every run."""

from collections.abc import Sequence
from typing import NamedTuple

from savefold.baseline.lines import StatedAmount
from savefold.baseline.sources.evidence import Subject, subject_of
from savefold.baseline.sources.facts import facts_in
from savefold.common.cache import Cache
from savefold.common.errors import InputError
from savefold.common.values import Value
from savefold.tables.formats import Table, holds_only_text, read_document

_LARGEST_PLAIN_TEXT = 16 * 1024**2
"""A larger one is an export, whose rows are never all in memory."""


class FileContents(NamedTuple):
    tables: list[Table]
    amounts: Sequence[StatedAmount] = ()
    remarks: Sequence[str] = ()
    subject: Subject = Subject()


class _StoredTable(Value):
    sheet: str | None
    rows: list[list[str]]
    separator: str
    caption: str
    numbers: Sequence[int]


class _StoredContents(Value):
    tables: tuple[_StoredTable, ...] = ()
    amounts: Sequence[StatedAmount] = ()
    remarks: Sequence[str] = ()
    subject: Subject = Subject()
    error: tuple[str, str, str] | None = None
    """Its cause, cure and place."""


def contents_of(file: str, data: bytes, cache: Cache) -> FileContents:
    """Raises `InputError`."""
    if not (format := holds_only_text(file, data, _LARGEST_PLAIN_TEXT)):
        return _read(file, data)
    kept = _StoredContents.model_validate_json(
        cache.get("tables", file, data, format, lambda: _to_store(file, data).model_dump_json().encode())
    )
    if kept.error:
        cause, cure, place = kept.error
        raise InputError(cause, cure, file=file, place=place)
    tables = [
        Table(file, each.sheet, each.rows.copy, each.separator, caption=each.caption, numbers=each.numbers)
        for each in kept.tables
    ]
    return FileContents(
        tables, [amount.but(file=file) for amount in kept.amounts], kept.remarks, kept.subject
    )


def _read(file: str, data: bytes) -> FileContents:
    tables, prose, remarks = read_document(file, data)
    return FileContents(tables, facts_in(file, prose), remarks, subject_of(prose))


def _to_store(file: str, data: bytes) -> _StoredContents:
    try:
        tables, amounts, remarks, subject = _read(file, data)
        kept = tuple(
            _StoredTable.model_validate({name: getattr(table, name) for name in _StoredTable.model_fields})
            for table in tables
        )
    except InputError as error:
        return _StoredContents(error=(error.cause, error.cure, error.place))
    return _StoredContents(tables=kept, amounts=amounts, remarks=remarks, subject=subject)
