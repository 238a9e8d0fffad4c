"""A baseline as the JSON document that `savefold inspect --json` prints."""

from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from savefold.baseline.lines import Account, Baseline, Line
from savefold.baseline.series.breakdown import breakdowns, by_month, each_by_month
from savefold.bundle.read import Bundle
from savefold.tables.table import text_of

_FIGURES = ("quantity", "unit_price", "amount")


def _number(value: Decimal | None) -> float | int | None:
    return None if value is None else int(value) if value == value.to_integral_value() else float(value)


def baseline_report(bundle: Bundle, baseline: Baseline) -> dict[str, Any]:
    accounts: dict[tuple[str, str | None], list[Account]] = {}
    for account in baseline.accounts:
        accounts.setdefault((account.file, account.sheet), []).append(account)
    lasting = [line for line in baseline.lines if line.charges]
    unanswered = bool(baseline.questions) and not baseline.lines
    return {
        "total": None if unanswered else _number(baseline.total),
        "totals": {per: _number(total) for per, total in baseline.totals.items()},
        "currency": baseline.currency,
        "yearly_cost": baseline.yearly_cost,
        "by_month": by_month(baseline),
        "series": baseline.series and baseline.series.model_dump(mode="json"),
        "breakdowns": {
            name: [each.model_dump(mode="json") for each in spends]
            for name, spends in breakdowns(baseline).items()
        },
        "series_lines": list(map(_series_line, lasting, each_by_month(lasting))),
        "line_count": len(baseline.as_read),
        "questions": [each.model_dump(mode="json") for each in (*bundle.questions, *baseline.questions)],
        "notices": [each.model_dump(mode="json") for each in (*bundle.notices, *baseline.notices)],
        "lines": [
            _line(line, accounts.get((line.source.file, line.source.sheet), ())) for line in baseline.as_read
        ],
        "tables": [_table(account) for account in baseline.accounts],
        "facts": [fact.model_dump(mode="json") for fact in baseline.facts],
    }


def _line(line: Line, accounts: Sequence[Account]) -> dict[str, Any]:
    source: dict[str, Any] = {"file": line.source.file, "row": line.source.row}
    if line.source.sheet:
        source["sheet"] = line.source.sheet
    cells, confidence = {}, 1.0
    for account in accounts:
        at = bisect_left(account.rows, line.source.row or 0)
        if at < len(account.rows) and account.rows[at] == line.source.row:
            uses = [use for use in account.columns if use.role in _FIGURES]
            cells = {
                use.role: {"column": use.column, "raw": text_of(use.cells[at])} for use in uses if use.cells
            }
            confidence = 1.0 if account.total_confirmed else min(use.confidence for use in uses)
            confidence = 0.5 if line.source.row in account.unsure else confidence
    return {
        "id": line.id,
        "code": line.code,
        "description": line.description,
        "quantity": _number(line.quantity),
        "unit": line.unit,
        "unit_price": _number(line.unit_price),
        "amount": _number(line.amount),
        "category": line.category,
        "per": line.per,
        "to_year": line.to_year,
        "date": line.date and line.date.isoformat(),
        "supplier": line.supplier,
        "attributes": dict(line.attributes),
        "source": source,
        "cells": cells,
        "confidence": confidence,
    }


def _series_line(line: Line, months: dict[str, float]) -> dict[str, Any]:
    return {
        "id": line.id,
        "description": line.description,
        "supplier": line.supplier,
        "amount": _number(line.amount),
        "yearly_cost": round(line.cost, 2),
        "by_month": months,
        "rows": [charge.row for charge in line.charges if charge.row],
    }


def _table(account: Account) -> dict[str, Any]:
    return {
        "file": account.file,
        "sheet": account.sheet,
        "scale": _number(account.scale),
        "total_confirmed": account.total_confirmed,
        "columns": [
            {
                "role": use.role,
                "column": use.column,
                "header": use.header,
                "basis": use.basis,
                "confidence": use.confidence,
            }
            for use in account.columns
        ],
        "left_out": [
            {"row": row.row, "reason": row.reason, "text": row.text, "amount": _number(row.amount)}
            for row in account.left_out
        ],
        "rows_not_selected": account.unselected,
    }
