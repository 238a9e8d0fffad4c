"""A packet and a portfolio of any size, to make pages from."""

from datetime import UTC, date, datetime

from savefold import pipeline
from savefold.common.values import Band
from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold.run.inputs import Inputs, Sources
from savefold.run.packet import Packet
from savefold_daemon.clock import Clock
from savefold_daemon.ledger.database import empty
from savefold_daemon.publish.status import status
from savefold_daemon.workspace import BUILT_IN, Workspace

_MEASURE = """---
type: measure
title: Use less of item {0}
description: A survey found that the quantity in the estimate is higher than the drawings need.
effects: {{line: L{0}, reduction: {{low: 0.05, likely: 0.12, high: 0.2}}}}
implementation_cost: {{low: 500, likely: 1000, high: 2000}}
---
"""


def packet_with(proposals: int) -> Packet:
    rows = "".join(f"L{n},Item {n},{1000 + 7 * n},m,250\n" for n in range(proposals))
    files = {f"m{n}.md": _MEASURE.format(n).encode() for n in range(proposals)}
    files["costs.csv"] = f"code,description,quantity,unit,unit_price\n{rows}".encode()
    files["project.md"] = b"---\ntype: project\ncurrency: NOK\n---\n"
    return pipeline.run(Inputs(Sources("many", files), date.today(), at=Clock().timestamp())).packet


def overview_with(projects: int) -> tuple[Portfolio, dict[str, object], str, dict]:
    def row(n: int) -> ProjectRow:
        saving = {"once": Band(p10=n * 6, p50=n * 10 + 5, p90=n * 15 + 9)}
        return ProjectRow(
            project=f"road-{n}",
            title=f"Road number {n}",
            status="complete" if n % 50 else "needs_input",
            run="1",
            at=f"2027-01-02T10:{n // 60 % 60:02d}:{n % 60:02d}+00:00",
            currency="NOK",
            baseline={"once": n * 900 + 100},
            proposed=saving,
            approved=saving if n % 3 == 0 else {},
            proposals={"open": n % 20},
            to_decide=n % 20,
        )

    state = status(empty(), Workspace.at(BUILT_IN))
    return Portfolio(projects=tuple(map(row, range(projects)))), state, datetime.now(UTC).isoformat(), {}
