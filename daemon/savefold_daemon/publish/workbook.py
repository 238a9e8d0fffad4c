"""The portfolio as a workbook. Numbers are numbers, and users' text is never a formula or a link."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from savefold.common.values import Band, Per
from savefold.portfolio.overview import LISTED, CurrencyTotals, Portfolio
from savefold.portfolio.project import PERS

Cell = str | float | None
Row = Sequence[Cell]

_PERIODS = {"once": "one-off", "yearly": "yearly"}
_BASES = {"project": "own evidence", "generic": "generic values"}
_NOTES = (
    "Proposed, approved and realised are apart: each proposal is in one of them.",
    "All are net of overlap. Measures on one line compound, and of alternatives only the largest counts.",
    "Each currency has its own totals, and no total mixes one-off with yearly amounts.",
    "There is a 10% chance of less than P10, and of more than P90. P50 is the middle.",
    "Percentiles come from joint draws, so they do not add up across rows or projects.",
    "Generic starting values are the catalogue's typical figures. Check them before you count on them.",
)


class _SheetColumn(NamedTuple):
    title: str
    width: int = 14
    style: str = "money"


def _text(title: str, width: int) -> _SheetColumn:
    return _SheetColumn(title, width, "text")


def _bands(title: str) -> list[_SheetColumn]:
    return [_SheetColumn(f"{title} {percentile}") for percentile in ("P10", "P50", "P90")]


_CURRENCY, _PERIOD, _PROJECT = _text("Currency", 12), _text("Period", 10), _text("Project", 22)
_ABOUT = (_PROJECT, _SheetColumn("Proposal", 52, "wrapped"), _CURRENCY, _PERIOD)
_ID = _text("Id", 44)


def workbook(portfolio: Portfolio) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        # The newest run's time in place of the clock's, so that the same ledger gives the same bytes.
        made = datetime.fromisoformat(portfolio.as_of or "2000-01-01").replace(tzinfo=None)
        book.set_properties({"title": "Savings portfolio", "created": made})
        writer = _Writer(book, portfolio)
        _summary(writer, portfolio, f"As of {made:%Y-%m-%d %H:%M} UTC" if portfolio.as_of else "No runs yet")
        _projects(writer, portfolio)
        _opportunities(writer, portfolio.currencies)
        _outcomes(writer, portfolio.currencies)
        _funding(writer, portfolio.currencies)
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, portfolio: Portfolio) -> None:
        self._book = book
        small = any(0 < sum(totals.baseline.values()) < 100_000 for totals in portfolio.currencies)
        money = "#,##0.00" if small else "#,##0"
        head = {"bold": True, "font_color": "white", "bg_color": "#1F3A5F", "text_wrap": True}
        left = {"align": "left", "indent": 1}
        # The quote prefix keeps text as text even when someone edits its cell.
        text = {**left, "quote_prefix": True}
        styles: dict[str, dict[str, Any]] = {
            "text": text,
            "wrapped": {**text, "text_wrap": True},
            "money": {"num_format": money},
            "count": {"num_format": "#,##0"},
            "percent": {"num_format": "0%"},
            "share": {"num_format": "0.0%"},
            "ratio": {"num_format": "#,##0.00"},
            "title": {"bold": True, "font_size": 15},
            "note": {"font_color": "#555555"},
            "left head": {**head, **left},
            "right head": {**head, "align": "right"},
        }
        self._formats = {name: book.add_format({"valign": "top", **style}) for name, style in styles.items()}
        self.strong = book.add_format({"bold": True, "bg_color": "#EAF0F7"})

    def sheet(
        self,
        name: str,
        title: str,
        note: str,
        columns: Sequence[_SheetColumn],
        rows: Iterable[Row],
        plain: bool = False,
    ) -> Any:
        """A title, a note and a table, which can be filtered unless it is `plain`. Returns the sheet."""
        sheet, formats = self._book.add_worksheet(name), self._formats
        sheet.write_string(0, 0, title, formats["title"])
        sheet.write_string(1, 0, note, formats["note"])
        sheet.set_row(0, 22)
        sheet.set_row(3, 32)
        for number, column in enumerate(columns):
            side = "left" if column.style in ("text", "wrapped") else "right"
            sheet.write_string(3, number, column.title, formats[f"{side} head"])
            sheet.set_column(number, number, column.width)
        styles, last = [formats[column.style] for column in columns], 3
        for last, row in enumerate(rows, 4):
            for number, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(last, number, cell, styles[number])
                elif cell is not None:
                    sheet.write_number(last, number, cell, styles[number])
        if plain:
            sheet.hide_gridlines(2)
        else:
            sheet.autofilter(3, 0, last, len(columns) - 1)
            sheet.set_landscape()
        sheet.freeze_panes(4, int(columns[0] == _PROJECT))
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(3)
        return sheet

    def notes(self, sheet: Any, row: int, notes: Iterable[str]) -> None:
        sheet.write_column(row, 0, notes, self._formats["note"])


def _currency(currency: str | None) -> str:
    return currency or "unstated"


def _band(band: Band | None) -> Row:
    return (band.p10, band.p50, band.p90) if band else (None, None, None)


def _summary(writer: _Writer, portfolio: Portfolio, as_of: str) -> None:
    def block(totals: CurrencyTotals, per: Per) -> Iterator[Row]:
        baseline, realised = totals.baseline.get(per), totals.realised.get(per, 0.0)
        nothing = Band(p10=0, p50=0, p90=0)
        yield _currency(totals.currency), _PERIODS[per], "Baseline cost", None, baseline
        for name, band in (
            ("Proposed", totals.proposed.get(per, nothing)),
            ("    on the projects' own evidence", totals.evidenced.get(per, nothing)),
            ("    on generic starting values", totals.generic.get(per, nothing)),
            ("Approved, not yet realised", totals.approved.get(per, nothing)),
            ("Realised", Band(p10=realised, p50=realised, p90=realised)),
            ("All savings together", totals.combined.get(per, nothing)),
        ):
            share = band.p50 / baseline if baseline and baseline > 0 else None
            yield _currency(totals.currency), _PERIODS[per], name, *_band(band), share
        yield ()

    rows = [
        row
        for totals in portfolio.currencies
        for per in PERS
        if per in totals.baseline or per in totals.combined
        for row in block(totals, per)
    ]
    percentiles = (_SheetColumn(title, 17) for title in ("P10 (cautious)", "P50 (middle)", "P90 (hopeful)"))
    columns = (
        _CURRENCY,
        _PERIOD,
        _text("Amount", 36),
        *percentiles,
        _SheetColumn("P50 of baseline", 11, "share"),
    )
    sheet = writer.sheet("Summary", "Savings across the portfolio", as_of, columns, rows, plain=True)
    total = {"type": "formula", "criteria": '=$C5="All savings together"', "format": writer.strong}
    sheet.conditional_format(4, 0, 4 + len(rows), len(columns) - 1, total)
    writer.notes(sheet, 4 + len(rows), _NOTES)


def _projects(writer: _Writer, portfolio: Portfolio) -> None:
    def rows() -> Iterator[Row]:
        for row in portfolio.projects:
            about = row.project, row.title, row.status.replace("_", " "), _currency(row.currency)
            pers = [per for per in PERS if per in row.baseline or per in row.combined]
            if not pers:
                yield about
            for per in pers:
                parts = (bands[per].p50 if per in bands else None for bands in (row.evidenced, row.generic))
                yield (
                    *about,
                    _PERIODS[per],
                    row.baseline.get(per),
                    *_band(row.proposed.get(per)),
                    *parts,
                    *_band(row.approved.get(per)),
                    row.realised.get(per),
                )

    columns = (
        _PROJECT,
        _text("Title", 36),
        _text("Status", 13),
        _CURRENCY,
        _PERIOD,
        _SheetColumn("Baseline cost", 16),
        *_bands("Proposed"),
        _SheetColumn("On own evidence P50"),
        _SheetColumn("On generic values P50"),
        *_bands("Approved"),
        _SheetColumn("Realised"),
    )
    note = "Net of overlap. Percentiles do not add up across projects: the totals are in the summary."
    writer.sheet("Projects", "Savings by project", note, columns, rows())


def _opportunities(writer: _Writer, currencies: Sequence[CurrencyTotals]) -> None:
    def rows() -> Iterator[Row]:
        for totals in currencies:
            for p in totals.opportunities:
                about = p.project, p.title, _currency(totals.currency), _PERIODS[p.saving.per]
                figures = *_band(p.saving), p.implementation_cost, p.net_value.p50, p.acceptance
                standing = _BASES[p.basis], p.gate.replace("_", " "), "yes" if p.counted else "no"
                yield *about, *figures, *standing, p.id

    columns = (
        *_ABOUT,
        *_bands("Saving"),
        _SheetColumn("Cost to implement"),
        _SheetColumn("Net value P50"),
        _SheetColumn("Chance of acceptance", 13, "percent"),
        _text("Rests on", 16),
        _text("Gate", 15),
        _text("In the totals", 10),
        _ID,
    )
    note = f"Up to {LISTED} per currency, by chance of acceptance x net value. They may overlap."
    writer.sheet("Opportunities", "The largest open proposals", note, columns, rows())


def _outcomes(writer: _Writer, currencies: Sequence[CurrencyTotals]) -> None:
    def rows() -> Iterator[Row]:
        for totals in currencies:
            for p in totals.outcomes:
                about = p.project, p.title, _currency(totals.currency), _PERIODS[p.forecast.per]
                miss = round(p.realised_saving - p.forecast.p50, 2)
                yield *about, *_band(p.forecast), p.approved_saving, p.realised_saving, miss, p.id

    figures = (_SheetColumn("Expert's figure"), _SheetColumn("Realised"), _SheetColumn("Realised less P50"))
    columns = (*_ABOUT, *_bands("Forecast"), *figures, _ID)
    note = f"The largest realised measures, up to {LISTED} per currency."
    writer.sheet("Outcomes", "Forecast against outcome", note, columns, rows())


def _funding(writer: _Writer, currencies: Sequence[CurrencyTotals]) -> None:
    def rows() -> Iterator[Row]:
        for totals in currencies:
            cost = value = 0.0
            for rung in totals.ladder:
                more, gain = round(rung.cost - cost, 2), round(rung.net_value - value, 2)
                cost, value = rung.cost, rung.net_value
                ratio = gain / more if more else None
                yield _currency(totals.currency), cost, value, rung.proposals, more, gain, ratio

    columns = (
        _CURRENCY,
        _SheetColumn("Cost to implement", 17),
        _SheetColumn("Net value", 17),
        _SheetColumn("Proposals", 12, "count"),
        _SheetColumn("Added cost", 17),
        _SheetColumn("Added net value", 17),
        _SheetColumn("Net value per unit added", 17, "ratio"),
    )
    note = "At the likely values, discounted. `savefold plan --budget N` lists the proposals for any budget."
    writer.sheet("Funding", "What more implementation money buys", note, columns, rows())
