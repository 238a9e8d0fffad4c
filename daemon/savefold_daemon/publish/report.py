"""The report for management: its words, which the workbook shares, and its page."""

from collections.abc import Sequence

from savefold.portfolio.overview import Portfolio
from savefold.portfolio.report import Statement, added
from savefold_daemon.publish import html

DEFINITIONS = {
    "Proposed": (
        "Each saving that was put before the experts, once, at its latest likely figure, in the quarter in "
        "which it was first proposed. It stays if it is rejected or deferred, or its project ends. It leaves "
        "if it is blocked, or the project's files no longer support it."
    ),
    "Approved": (
        "Each approval that stands, at the expert's own figure or else the likely one, in the quarter of its "
        "verdict. A correction changes it in that quarter, and a later rejection takes it out."
    ),
    "Realised": (
        "Each outcome that an expert has confirmed, in the quarter of that verdict. A yearly saving counts "
        "once, at its amount a year."
    ),
}
CAVEATS = (
    "One saving can be proposed, approved and realised, so never add the three together.",
    "A past quarter changes when one of its savings is corrected or withdrawn, so keep each edition.",
    "Overlaps and alternatives count once. Headroom is left out, and so is a suspicion until it is approved.",
    "Closed, archived and removed projects are included. Quarters are those of the calendar, in UTC.",
)
NAMED_PROJECTS = 12


def report_page(statements: Sequence[Statement], portfolio: Portfolio) -> str:
    return html.render(
        "report.html",
        statements=statements,
        as_of=portfolio.as_of,
        overview={totals.currency: totals for totals in portfolio.currencies},
        added=added,
        definitions=DEFINITIONS,
        caveats=CAVEATS,
        named=NAMED_PROJECTS,
    )
