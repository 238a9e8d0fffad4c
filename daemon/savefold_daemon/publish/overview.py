"""The files at the top of the outbox, which cover the whole portfolio."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape
from pydantic_core import to_json

from savefold.common.values import Per
from savefold.common.words import STATUSES, counted, period
from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold.portfolio.plan.menu import Menu
from savefold.portfolio.plan.prepared import prepared_plans
from savefold.portfolio.report import statements
from savefold.tables.currencies import signs_of
from savefold_daemon.fs.bundles import HEARTBEAT_FILE
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import history, summaries
from savefold_daemon.ledger.database import Db, set_note, snapshot
from savefold_daemon.publish import html
from savefold_daemon.publish.amounts import Amounts, amounts
from savefold_daemon.publish.heartbeat import BEAT_SECONDS
from savefold_daemon.publish.report import report_page
from savefold_daemon.publish.status import status
from savefold_daemon.publish.view import STATUS_TONES, by_urgency
from savefold_daemon.publish.workbook import workbook
from savefold_daemon.workspace import Workspace

MOST_PLANNED = 5000
"""With more clusters of proposals in one currency, their names would be most of the page and of its time."""

_UNSTATED, _LEFT_OUT, _BLOCKED = "Not stated", "Left out of the totals", "Has a blocked proposal"
_AFTER_AMOUNT = {"once": "", "yearly": f" <i>{period('yearly')}</i>"}


def write_overview(db: Db, workspace: Workspace, learning: bool) -> None:
    """Runs in a worker, after a pass that changed something. The page comes last, as it links to the rest."""
    history.catch_up(db)
    with snapshot(db):  # Or a run that ends meanwhile would be in no total, and not named as left out.
        portfolio = summaries.portfolio(db, learning)
        menus = {
            currency: summaries.menus(db, currency)
            for currency, offers in summaries.currencies(db).items()
            if 0 < offers <= MOST_PLANNED
        }
        report = statements(history.reported(db), workspace.clock.timestamp())
        state = status(db, workspace)
    # `status` tells them too, and must not wait for a simulation.
    outlooks = [c for c in portfolio.currencies if c.outlook and c.outlook.award]
    set_note(db, "outlooks", [c.model_dump(mode="json", include={"currency", "outlook"}) for c in outlooks])
    with directory(workspace.outbox) as folder:
        folder.write("portfolio.xlsx", workbook(portfolio, report))
        folder.write("report.html", report_page(report, portfolio))
        folder.write("portfolio.json", portfolio.model_dump_json(indent=1) + "\n")
        folder.write("index.html", index_page(portfolio, state, workspace.clock.timestamp(), menus))


def index_page(
    portfolio: Portfolio, state: Mapping[str, Any], at: str, menus: Mapping[str | None, Sequence[Menu]]
) -> str:
    def project_rows(rows: Iterable[ProjectRow]) -> Markup:
        return Markup("".join(_project_row(row, len(portfolio.currencies) > 1) for row in rows))

    def since(then: str) -> str:
        days = (_when(at)[0] - _when(then)[0]) // 86400
        return _when(then)[1] + (f" ({counted(days, 'day')})" if days > 0 else "")

    rows = by_urgency(portfolio)
    titles = {row.project: row.title for row in rows}
    return html.render(
        "index.html",
        portfolio=portfolio,
        rows=rows,
        project_rows=project_rows,
        titles=titles,
        in_baseline=Counter((row.currency, per) for row in rows for per in row.baseline),
        filters={
            "status": list(dict.fromkeys(label for row in rows for label in _statuses(row))),
            "waiting": sorted({wait.who for row in rows for wait in row.waits}),
            "currency": list(dict.fromkeys(row.currency or _UNSTATED for row in rows)),
        },
        plans={currency: _plans(some, currency, titles) for currency, some in menus.items()},
        since=since,
        heartbeat=(HEARTBEAT_FILE, BEAT_SECONDS),
        state=state,
        at=at,
    )


def _plans(menus: Sequence[Menu], currency: str | None, titles: Mapping[str, str]) -> Markup:
    """What `plan.js` needs, as JSON that can stand between single quotes in an attribute."""
    menus, write = [menu for menu in menus if menu.clusters], amounts(currency)
    facts = {
        "plans": prepared_plans(menus)._asdict(),
        "projects": [
            (f"{html.segment(menu.project)}/packet.html", titles.get(menu.project, menu.project))
            for menu in menus
        ],
        "signs": signs_of(currency) if currency else (),
        "million": write.money(1e6),
        "decimal": write.decimal,
    }
    text = to_json(facts).decode()
    for mark in "<>&'":
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return Markup(text)


def _statuses(row: ProjectRow) -> list[str]:
    return [STATUSES[row.status], *[_LEFT_OUT] * bool(row.left_out), *[_BLOCKED] * bool(row.blocked)]


def _project_row(row: ProjectRow, name_currency: bool) -> str:
    """In Python, as a template would take seconds over ten thousand projects."""
    write, label, tone = amounts(row.currency), STATUSES[row.status], STATUS_TONES[row.status]
    packet, (seconds, day) = f"{html.segment(row.project)}/packet.html", _when(row.at)
    statuses, waiting = "\n".join(_statuses(row)), "\n".join(wait.who for wait in row.waits)
    # `kr` and `$` each stand for several currencies.
    names = [row.project if row.project != row.title else "", row.currency if name_currency else ""]
    remarks = [" · ".join(filter(None, names))] if any(names) else []
    if estimate := _of_estimate(row, write):
        remarks.append(" · ".join(estimate))
    if row.attention:
        remarks.append(html.prose(row.attention))
    tags = [] if row.life == "active" else [str(row.life)]
    tags += ["left out"] * bool(row.left_out) + [f"{len(row.blocked)} blocked"] * bool(row.blocked)
    if row.confidential and row.life != "removed":  # With no files to read, it is only assumed to be so.
        tags.append("confidential")
    return (
        f'<tr data-status="{statuses}" data-waiting="{escape(waiting)}"'
        f' data-currency="{escape(row.currency or _UNSTATED)}">'
        f'<td class="name"><a href="{packet}">{escape(row.title)}</a> '
        f"""{" ".join(f'<span class="tag">{tag}</span>' for tag in tags)}"""
        f"{''.join(f'<small>{escape(remark)}</small> ' for remark in remarks)}"
        f"{_cell(row.baseline, write)}"
        f"{_cell({per: band.p50 for per, band in row.proposed.items()}, write)}"
        f"{_cell({per: band.p50 for per, band in row.approved.items()}, write)}"
        f"{_cell(row.realised, write)}"
        f'<td class="r" data-sort="{row.to_decide}">{row.to_decide or "–"}'
        f'<td><span class="pill {tone}">{label}</span>'
        f'<td class="r" data-sort="{seconds}"><a href="{packet}#runs">{day}</a>\n'
    )


def _of_estimate(row: ProjectRow, write: Amounts) -> list[str]:
    outlook = row.outlook
    if outlook and outlook.awarded is not None:
        return [f"Awarded at {write.money(outlook.awarded)}" + ", for another scope" * row.rescoped]
    award = [f"Likely award {write.money(outlook.award.p50)}"] if outlook and outlook.award else []
    return award + [f"Headroom\xa0{write.money(band.p50)}" for band in row.headroom.values()]


def _cell(figures: Mapping[Per, float], write: Amounts) -> str:
    """One-off and yearly amounts stand on lines of their own, and the larger decides the order."""
    if not figures:
        return '<td class="r" data-sort="0" data-money>–'
    lines = (f"{escape(write.money(amount))}{_AFTER_AMOUNT[per]}" for per, amount in figures.items())
    return f'<td class="r" data-sort="{max(figures.values()):.2f}" data-money>{"<br>".join(lines)}'


@lru_cache(maxsize=4096)
def _when(at: str) -> tuple[int, str]:
    moment = datetime.fromisoformat(at)
    return int(moment.timestamp()), f"{moment.day} {moment:%b %Y}"
