"""The files at the top of the outbox, which cover the whole portfolio."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape

from savefold.common.values import Per
from savefold.common.words import STATUSES, period
from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import summaries
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish import html
from savefold_daemon.publish.amounts import Amounts, amounts
from savefold_daemon.publish.status import status
from savefold_daemon.publish.view import STATUS_TONES, by_urgency
from savefold_daemon.publish.workbook import workbook
from savefold_daemon.workspace import Workspace

_ATTENTION_LENGTH = 160
_AFTER_AMOUNT = {"once": "", "yearly": f" <i>{period('yearly')}</i>"}


def write_overview(db: Db, workspace: Workspace, learning: bool) -> None:
    """Runs in a worker, after a pass that changed something. The page comes last, as it links to the rest."""
    portfolio = summaries.portfolio(db, learning)
    with directory(workspace.outbox) as folder:
        folder.write("portfolio.xlsx", workbook(portfolio))
        folder.write("portfolio.json", portfolio.model_dump_json(indent=1) + "\n")
        state = status(db, workspace)
        folder.write("index.html", index_page(portfolio, state, workspace.clock.timestamp()))


def index_page(portfolio: Portfolio, state: Mapping[str, Any], at: str) -> str:
    def project_rows(rows: Iterable[ProjectRow]) -> Markup:
        return Markup("".join(_project_row(row, len(portfolio.currencies) > 1) for row in rows))

    rows = by_urgency(portfolio)
    return html.render(
        "index.html",
        portfolio=portfolio,
        rows=rows,
        project_rows=project_rows,
        titles={row.project: row.title for row in rows},
        statuses=list(dict.fromkeys(STATUSES[row.status] for row in rows)),
        state=state,
        at=at,
    )


def _project_row(row: ProjectRow, name_currency: bool) -> str:
    """In Python, as a template would take seconds over ten thousand projects."""
    write, label, tone = amounts(row.currency), STATUSES[row.status], STATUS_TONES[row.status]
    packet, (seconds, day) = f"{html.segment(row.project)}/packet.html", _when(row.at)
    waiting = "\n".join([*row.waiting_for, *(["authors"] if row.questions else ())])
    # `kr` and `$` each stand for several currencies.
    names = [row.project if row.project != row.title else "", row.currency if name_currency else ""]
    remarks = [" · ".join(filter(None, names))] if any(names) else []
    if row.outlook and row.outlook.awarded is not None:
        remarks.append(
            f"Awarded at {write.money(row.outlook.awarded)}" + ", for another scope" * row.rescoped
        )
    elif row.outlook and row.outlook.award:
        remarks.append(f"Likely award {write.money(row.outlook.award.p50)}")
    if row.attention:
        remarks.append(row.attention[:_ATTENTION_LENGTH] + "…" * (len(row.attention) > _ATTENTION_LENGTH))
    tags = [] if row.life == "active" else [str(row.life)]
    if row.confidential and row.life != "removed":  # With no files to read, it is only assumed to be so.
        tags.append("confidential")
    return (
        f'<tr data-status="{label}" data-waiting="{escape(waiting)}"'
        f' data-currency="{escape(row.currency or "")}">'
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
