"""The portfolio as a workbook. Numbers are numbers, and users' text is never a formula or a link."""

import heapq
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple

from savefold.common.values import Band
from savefold.common.words import counted, spoken
from savefold.portfolio.overview import LISTED, Portfolio
from savefold.portfolio.report import Statement, quarter_of
from savefold_daemon.publish.report import CAVEATS, DEFINITIONS
from savefold_daemon.publish.view import BASES, HOW_TO_READ, PERIODS, TOTALS, periods, total

Row = Sequence[str | float | date | None]

_UNSTATED = "unstated"
_SHARE = "P50 of baseline"
_NOTES = (
    "On this sheet, each proposal is in only one of proposed, approved and realised.",
    *HOW_TO_READ,
    "Measures on one line compound, and of alternatives only the largest counts.",
    "Generic starting values are the catalogue's typical figures. Check them before you count on them.",
)
_TEXT_WIDTHS = {
    "Project": 22,
    "Title": 36,
    "Proposal": 52,
    "Id": 44,
    "Currency": 12,
    "Period": 10,
    "Amount": 36,
    "Status": 13,
    "Rests on": 16,
    "Gate": 15,
    "In the totals": 10,
    "Quarter": 12,
    "Proposed in": 12,
    "Approved in": 12,
    "Realised in": 12,
}
_NUMBER_FORMATS = {
    _SHARE: "0.0%",
    "Chance of approval": "0%",
    **dict.fromkeys(("Proposed on", "Approved on", "Realised on"), "yyyy-mm-dd"),
    "Chance over the estimate": "0%",
    "Checked": "0%",
    "Proposals": "#,##0",
    "Net value per unit added": "#,##0.00",
}
"""A column that has neither a text width nor a number format holds money."""

_NUMBER_WIDTH = 16
_FOOTNOTE_WIDTH = 95
_UNAPPROVED_LISTED = 1000
"""Writing a row for each of ten thousand projects' proposals would take seconds."""
_ABOUT = ("Project", "Proposal", "Currency", "Period")


class _Sheet(NamedTuple):
    name: str
    title: str
    note: str
    columns: Sequence[str]
    rows: Iterable[Row]
    sums: str = ""
    """A formula that holds for the rows that are sums. A sheet with such rows gets no filter."""
    footnotes: Sequence[str] = ()


def workbook(portfolio: Portfolio, statements: Sequence[Statement]) -> bytes:
    import xlsxwriter

    small = any(0 < sum(totals.baseline.values()) < 100_000 for totals in portfolio.currencies)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": "Savings portfolio", "created": _made(portfolio)})
        today = (
            make(portfolio) for make in (_summary, _projects, _opportunities, _outcomes, _funding, _outlook)
        )
        for sheet in (*today, _report(statements), _entries(statements)):
            _write(book, sheet, "#,##0.00" if small else "#,##0")
    return file.getvalue()


def _made(portfolio: Portfolio) -> datetime:
    """The newest run's time in place of the clock's, so that the same ledger gives the same bytes."""
    return datetime.fromisoformat(portfolio.as_of or "2000-01-01").replace(tzinfo=None)


def _write(book: Any, content: _Sheet, money: str) -> None:
    @cache
    def style(**properties: object) -> Any:
        return book.add_format({"valign": "top", **properties})

    sheet, grey, styles, last = book.add_worksheet(content.name), style(font_color="#555555"), [], 3
    sheet.write_string(0, 0, content.title, style(bold=True, font_size=15))
    sheet.write_string(1, 0, content.note, grey)
    sheet.set_row(0, 22)
    sheet.set_row(3, 32)
    for number, title in enumerate(content.columns):
        side = {"align": "left", "indent": 1} if title in _TEXT_WIDTHS else {"align": "right"}
        head = style(bold=True, font_color="white", bg_color="#1F3A5F", text_wrap=True, **side)
        sheet.write_string(3, number, title, head)
        sheet.set_column(number, number, _TEXT_WIDTHS.get(title, _NUMBER_WIDTH))
        if title in _TEXT_WIDTHS:
            # The quote prefix keeps text as text even when someone edits its cell.
            styles.append(style(quote_prefix=True, text_wrap=title == "Proposal", **side))
        else:
            styles.append(style(num_format=_NUMBER_FORMATS.get(title, money)))
    for last, row in enumerate(content.rows, 4):
        for number, cell in enumerate(row):
            if isinstance(cell, str):
                sheet.write_string(last, number, cell, styles[number])
            elif isinstance(cell, date):
                sheet.write_datetime(last, number, cell, styles[number])
            elif cell is not None:
                sheet.write_number(last, number, cell, styles[number])
    if content.sums:
        strong = book.add_format({"bold": True, "bg_color": "#EAF0F7"})
        sums = {"type": "formula", "criteria": content.sums, "format": strong}
        sheet.conditional_format(4, 0, last + 1, len(styles) - 1, sums)
        for line, words in enumerate(content.footnotes, last + 1):
            sheet.merge_range(
                line, 0, line, len(styles) - 1, words, style(font_color="#555555", text_wrap=True)
            )
            sheet.set_row(line, 15 * (1 + len(words) // _FOOTNOTE_WIDTH))
        sheet.hide_gridlines(2)
    else:
        sheet.autofilter(3, 0, last, len(styles) - 1)
        sheet.set_landscape()
    sheet.freeze_panes(4, int(content.columns[0] == "Project"))
    sheet.set_paper(9)
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(3)


def _percentiles(title: str) -> list[str]:
    return [f"{title} {percentile}" for percentile in ("P10", "P50", "P90")]


def _band(band: Band | None) -> Row:
    return (band.p10, band.p50, band.p90) if band else (None, None, None)


def _summary(portfolio: Portfolio) -> _Sheet:
    rows: list[Row] = []
    for totals in portfolio.currencies:
        for per in periods(totals, totals.baseline):
            about, baseline = (totals.currency or _UNSTATED, PERIODS[per]), totals.baseline.get(per)
            rows.append((*about, "Baseline cost", None, baseline))
            for part, name in TOTALS.items():
                if part == "headroom" and per not in totals.headroom:
                    continue
                band = total(totals, part, per) or Band(p10=0, p50=0, p90=0)
                share = band.p50 / baseline if baseline and baseline > 0 else None
                rows.append((*about, name, *_band(band), share))
            rows.append(())
    columns = "Currency", "Period", "Amount", "P10 (cautious)", "P50 (middle)", "P90 (hopeful)", _SHARE
    as_of = f"As of {_made(portfolio):%Y-%m-%d %H:%M} UTC" if portfolio.as_of else "No runs yet"
    if left_out := len({row.project for row in portfolio.projects if row.left_out}):
        as_of += f". Left out: the baseline and open proposals of {counted(left_out, 'project')}."
    return _Sheet(
        "Summary",
        "Savings across the portfolio",
        as_of,
        columns,
        rows,
        f'=$C5="{TOTALS["combined"]}"',
        _NOTES,
    )


def _projects(portfolio: Portfolio) -> _Sheet:
    def rows() -> Iterator[Row]:
        for row in portfolio.projects:
            about = (
                row.project,
                row.title,
                spoken(row.status if row.life == "active" else row.life),
                row.currency or _UNSTATED,
            )
            if not (pers := periods(row, row.baseline)):
                yield about
            for per in pers:
                parts = (bands[per].p50 if per in bands else None for bands in (row.evidenced, row.generic))
                proposed = *_band(row.proposed.get(per)), *parts
                decided = *_band(row.approved.get(per)), row.realised.get(per)
                yield (
                    *about,
                    PERIODS[per],
                    row.baseline.get(per),
                    *proposed,
                    *decided,
                    *_band(row.headroom.get(per)),
                )

    about = "Project", "Title", "Status", "Currency", "Period", "Baseline cost"
    proposed = *_percentiles("Proposed"), *(f"On {basis} P50" for basis in BASES.values())
    columns = *about, *proposed, *_percentiles("Approved"), "Realised", *_percentiles("Headroom")
    note = "Net of overlap. Percentiles do not add up across projects: the totals are in the summary."
    return _Sheet("Projects", "Savings by project", note, columns, rows())


def _opportunities(portfolio: Portfolio) -> _Sheet:
    rows: list[Row] = []
    for totals in portfolio.currencies:
        for p in totals.opportunities:
            about = p.project, p.title, totals.currency or _UNSTATED, PERIODS[p.saving.per]
            chance = p.acceptance if p.chance_supported else None
            figures = *_band(p.saving), p.implementation_cost, p.net_value.p50, chance
            standing = BASES[p.basis], spoken(p.gate), "yes" if p.counted else "no"
            rows.append((*about, *figures, *standing, p.id))
    worth = *_percentiles("Saving"), "Cost to implement", "Net value P50", "Chance of approval"
    columns = *_ABOUT, *worth, "Rests on", "Gate", "In the totals", "Id"
    note = f"Up to {LISTED} per currency, by chance of approval x net value. They may overlap."
    note += " A chance is shown once verdicts support it."
    return _Sheet("Opportunities", "The largest open proposals", note, columns, rows)


def _outcomes(portfolio: Portfolio) -> _Sheet:
    rows: list[Row] = []
    for totals in portfolio.currencies:
        for p in (outcome for outcome in totals.outcomes if not outcome.headroom):
            about = p.project, p.title, totals.currency or _UNSTATED, PERIODS[p.forecast.per]
            miss = round(p.realised_saving - p.forecast.p50, 2)
            rows.append((*about, *_band(p.forecast), p.approved_saving, p.realised_saving, miss, p.id))
    columns = *_ABOUT, *_percentiles("Forecast"), "Expert's figure", "Realised", "Realised less P50", "Id"
    note = f"The largest realised measures, up to {LISTED} per currency."
    return _Sheet("Outcomes", "Forecast against outcome", note, columns, rows)


def _outlook(portfolio: Portfolio) -> _Sheet:
    together = [("All that wait for an award", each.currency, each.outlook) for each in portfolio.currencies]
    apart = [(row.project, row.currency, row.outlook) for row in portfolio.projects]
    rows = (
        (
            name,
            currency or _UNSTATED,
            it.estimate,
            *_band(it.award),
            it.chance_over,
            it.checked_share,
            it.awarded,
        )
        for name, currency, it in (*together, *apart)
        if it
    )
    columns = (
        "Project",
        "Currency",
        "Estimate",
        *_percentiles("Award"),
        "Chance over the estimate",
        "Checked",
        "Awarded",
    )
    note = "The award is empty where the history cannot support a forecast. Percentiles do not add up."
    return _Sheet("Outlook", "What the estimates will be awarded at", note, columns, rows)


def _funding(portfolio: Portfolio) -> _Sheet:
    rows: list[Row] = []
    for totals in portfolio.currencies:
        cost = value = 0.0
        for rung in totals.ladder:
            more, gain = round(rung.cost - cost, 2), round(rung.net_value - value, 2)
            cost, value, ratio = rung.cost, rung.net_value, gain / more if more else None
            rows.append((totals.currency or _UNSTATED, cost, value, rung.proposals, more, gain, ratio))
    added = "Added cost", "Added net value", "Net value per unit added"
    columns = "Currency", "Cost to implement", "Net value", "Proposals", *added
    note = "At the likely values, discounted. `savefold plan --budget N` lists the proposals for any budget."
    return _Sheet("Funding", "What more implementation money buys", note, columns, rows)


def _report(statements: Iterable[Statement]) -> _Sheet:
    rows: list[Row] = []
    for statement in statements:
        about = statement.currency or _UNSTATED, PERIODS[statement.per]
        for year in statement.years:
            rows += [(*about, f"{year.year} Q{n}", *stages) for n, stages in year.quarters.items()]
            rows.append((*about, f"All {year.year}", *year.total))
        rows += [(*about, "All years", *statement.total, statement.undecided, statement.unrealised), ()]
    columns = (
        "Currency",
        "Period",
        "Quarter",
        *DEFINITIONS,
        "Proposed, still undecided",
        "Approved, no outcome yet",
    )
    footnotes = (
        *(f"{name}: {words}" for name, words in DEFINITIONS.items()),
        *CAVEATS,
        "The summary shows only what still waits, as the last two columns do. It simulates those totals, and "
        "this sheet adds up likely figures, so they can differ. Realised is the same in both.",
    )
    note = "The sheet Entries has the savings behind each figure."
    return _Sheet(
        "Report", "Savings by quarter and year", note, columns, rows, '=LEFT($C5,3)="All"', footnotes
    )


def _entries(statements: Sequence[Statement]) -> _Sheet:
    def quarter(day: str) -> str:
        return "{} Q{}".format(*quarter_of(day))

    def stage(day: str | None, amount: float | None) -> Row:
        return (amount, quarter(day), date.fromisoformat(day)) if day else (None, None, None)

    rows: list[Row] = []
    for statement in statements:
        about, rest = (
            (statement.currency or _UNSTATED, PERIODS[statement.per]),
            defaultdict[str, float](float),
        )
        entries = [(project, entry) for project, _ in statement.projects for entry in project.entries]
        unapproved = (entry for _, entry in entries if not entry.approved_on)
        listed = {e.id for e in heapq.nlargest(_UNAPPROVED_LISTED, unapproved, key=lambda e: e.proposed)}
        for project, e in entries:
            if not (e.approved_on or e.id in listed):
                rest[quarter(e.proposed_on)] += e.proposed
                continue
            decided = *stage(e.approved_on, e.approved), *stage(e.realised_on, e.realised)
            stages = *stage(e.proposed_on, e.proposed), *decided
            rows.append((project.folder, e.title, *about, e.state, e.forecast, *stages, e.id))
        for when, amount in sorted(rest.items()):
            rows.append(("All projects", "The smaller proposals", *about, None, None, round(amount, 2), when))
    titles = (title for name in DEFINITIONS for title in (name, f"{name} in", f"{name} on"))
    columns = *_ABOUT, "Status", "Likely saving alone", *titles, "Id"
    note = (
        "These add up to the report. Amounts are net of overlap, and 0 where an alternative counts instead."
    )
    return _Sheet("Entries", "The savings behind the report", note, columns, rows)
