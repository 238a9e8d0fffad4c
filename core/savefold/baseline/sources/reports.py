"""A report's tables are slow to try as costs, so one that shows none is judged once, and not at every run."""

from collections.abc import Callable, Sequence

from savefold.baseline.lines import StatedAmount
from savefold.baseline.sources.result import FileReader, FileResult
from savefold.common.cache import Cache
from savefold.common.values import Value
from savefold.tables.formats import holds_only_text, is_document


class Report(Value):
    """All that a run needs of a document that does not count beside a project's real costs."""

    amounts: Sequence[StatedAmount]
    remarks: Sequence[str]
    why_not_counted: str
    """Empty if it has no table that could be taken for costs."""


def may_be_report(file: str, data: bytes) -> bool:
    return is_document(file) and bool(holds_only_text(file, data, len(data)))


def as_report(reader: FileReader, data: bytes, read: Callable[[], FileResult], cache: Cache) -> Report | None:
    """None if it shows costs. `read` gives the reader's result."""
    stored = cache.get("report", reader.file, data, reader.recipe, lambda: _to_store(read()))
    return Report.model_validate_json(stored) if stored else None


def _to_store(result: FileResult) -> bytes:
    costs, amounts, remarks = result
    if costs and not costs.may_be_no_costs:
        return b""
    report = Report(amounts=amounts, remarks=remarks, why_not_counted=costs.why_not_counted if costs else "")
    return report.model_dump_json().encode()
