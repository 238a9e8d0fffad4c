"""The rows of the overview's table of projects. A template would take seconds over ten thousand of them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache

from markupsafe import Markup, escape

from savefold.common.values import Per
from savefold.decide.proposal import UNDECIDED
from savefold.portfolio.overview import ProjectRow
from savefold_daemon.publish.pages.amounts import Amounts, amounts
from savefold_daemon.publish.pages.html import segment

STATUSES = {
    "failed": ("Failed", "bad"),
    "needs_input": ("Has questions", "warn"),
    "stopped": ("Stopped early", "warn"),
    "complete": ("Complete", "good"),
}
"""Their words and tones, the most urgent first."""

_ATTENTION_LENGTH = 160


def project_rows(rows: Iterable[ProjectRow], several_currencies: bool) -> Markup:
    return Markup("".join(_row(row, several_currencies) for row in rows))


def _row(row: ProjectRow, name_currency: bool) -> str:
    write, (status, tone) = amounts(row.currency), STATUSES[row.status]
    packet, (seconds, day) = f"{segment(row.project)}/packet.html", _when(row.at)
    waiting = "\n".join([*row.waiting_for, *(["authors"] if row.questions else ())])
    undecided = sum(row.proposals.get(state, 0) for state in UNDECIDED)
    # `kr` and `$` each stand for several currencies.
    names = [row.project if row.project != row.title else "", row.currency if name_currency else ""]
    remarks = [" · ".join(filter(None, names))] if any(names) else []
    if row.attention:
        remarks.append(row.attention[:_ATTENTION_LENGTH] + "…" * (len(row.attention) > _ATTENTION_LENGTH))
    return (
        f'<tr data-status="{status}" data-waiting="{escape(waiting)}"'
        f' data-currency="{escape(row.currency or "")}">'
        f'<td class="name"><a href="{packet}">{escape(row.title)}</a> '
        f"""{'<span class="tag">confidential</span>' if row.confidential else ""}"""
        f"{''.join(f'<small>{escape(remark)}</small> ' for remark in remarks)}"
        f"{_cell(row.baseline, write)}"
        f"{_cell({per: band.p50 for per, band in row.proposed.items()}, write)}"
        f"{_cell({per: band.p50 for per, band in row.approved.items()}, write)}"
        f"{_cell(row.realised, write)}"
        f'<td class="r" data-sort="{undecided}">{undecided or "–"}'
        f'<td><span class="pill {tone}">{status}</span>'
        f'<td class="r" data-sort="{seconds}"><a href="{packet}#runs">{day}</a>\n'
    )


def _cell(figures: Mapping[Per, float], write: Amounts) -> str:
    """One-off and yearly amounts stand on lines of their own, and the larger decides the order."""
    if not figures:
        return '<td class="r" data-sort="0" data-money>–'
    lines = (
        f"{escape(write.money(amount))}{' <i>a year</i>' if per == 'yearly' else ''}"
        for per, amount in figures.items()
    )
    return f'<td class="r" data-sort="{max(figures.values()):.2f}" data-money>{"<br>".join(lines)}'


@lru_cache(maxsize=4096)
def _when(at: str) -> tuple[int, str]:
    moment = datetime.fromisoformat(at)
    return int(moment.timestamp()), f"{moment.day} {moment:%b %Y}"
