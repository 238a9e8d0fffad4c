"""`demo`: the real daemon, driven only through its folders."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import amounts, money
from savefold_daemon.cli.init import EXAMPLES, make_workspace
from savefold_daemon.cli.options import print_table, say
from savefold_daemon.clock import Clock
from savefold_daemon.publish.receipts import receipt_name

T = TypeVar("T")

_ROAD = "fv42-road"
_PATIENCE_SECONDS = 120
_MEASURE = """---
type: measure
title: Shorten the noise barrier to the stretch that passes houses
effects:
  - line: "08.3"
    reduction: {low: 0.10, likely: 0.20, high: 0.25}
implementation_cost: 20000
evidence: [{file: notes/design-review.md, quote: "no house stands along the last 70 m"}]
---
"""


def demo(
    *, root: Annotated[Path | None, Parameter(help="Keep the workspace, in this new folder.")] = None
) -> int:
    """Show the whole loop with the real daemon, in a scratch workspace."""
    with tempfile.TemporaryDirectory(prefix="savefold-demo-") as scratch:
        # The demo drops verdicts, so it never works in a folder that holds anything.
        if root and root.exists() and any(root.iterdir()):
            root = Path(tempfile.mkdtemp(prefix="savefold-demo-", dir=root))
        where = root or Path(scratch)
        make_workspace(where, EXAMPLES)
        command = [sys.executable, "-m", "savefold_daemon", "watch", "--root", str(where)]
        with tempfile.TemporaryFile() as output, subprocess.Popen(command, stderr=output) as daemon:
            try:
                _Demo(where, daemon).show()
            except TimeoutError as error:
                output.seek(0)
                raise InputError(
                    f"the demo stopped: {error}", output.read().decode(errors="replace")
                ) from None
            finally:
                daemon.terminate()
    kept = (
        f"Open {root / 'outbox' / 'index.html'}."
        if root
        else "`savefold init --examples` gives you a copy to keep."
    )
    say(f"\nThat is the whole loop. {kept}")
    return 0


class _Demo:
    def __init__(self, root: Path, daemon: "subprocess.Popen[bytes]") -> None:
        self._root, self._daemon = root, daemon

    def show(self) -> None:
        say("1. The daemon starts on four synthetic projects, and writes a packet for each.")
        packets = {name: self._packet(name) for name in EXAMPLES}
        print_table(
            ("Project", ">Baseline", ">Proposals", ">Saving together (P50)"),
            ((name, _baseline(p), len(p["proposals"]), _together(p)) for name, p in packets.items()),
        )
        road = packets[_ROAD]
        low, likely, high = (money(road["outlook"]["award"][p]) for p in ("p10", "p50", "p90"))
        say(f"   {_ROAD} will probably be awarded at {likely}, and four times in five at {low} to {high}.")
        for rejection in road["rejections"]:
            say(f'   The validator rejected "{rejection["title"]}".\n   {rejection["reason"]}')

        say(f"\n2. An author saves a new measure as bundles/{_ROAD}/measures/noise-barrier.md.")
        (self._root / "bundles" / _ROAD / "measures" / "noise-barrier.md").write_text(_MEASURE)
        road = self._packet(_ROAD, lambda packet: packet["run"] != road["run"])
        new = next(p for p in road["proposals"] if p["source"] == "measures/noise-barrier")
        saving = new["saving"]
        say(f'   Validated: "{new["title"]}"\n   {new["formula"]}')
        say(f"   P10 {money(saving['p10'])}, P50 {money(saving['p50'])}, P90 {money(saving['p90'])}")

        say("\n3. An expert drops an approval into inbox/.")
        say(f"   Receipt: {self._judge(new, 'approved', 'The noise study supports the shorter barrier.')}")

        priced = next(p for p in road["proposals"] if p["kind"] == "price-above-reference")
        say(f'\n4. The expert rejects "{priced["title"]}".')
        why = "Haul distances on this coast explain the higher price."
        say(f"   Receipt: {self._judge(priced, 'rejected', why, reason='not_feasible')}")

        road = self._packet(_ROAD, lambda packet: why in json.dumps(packet["lessons"]))
        say("\n5. The next run knows: it offers the rejected proposal no more, and has lessons.")
        for lesson in road["lessons"]:
            say(f"   {lesson['text']}")
        print_table(
            ("Proposal", "From", ">Likely (P50)", "State"),
            (
                (p["title"], p["origin"], money(p["saving"]["p50"], p["currency"]), p["state"])
                for p in road["proposals"]
            ),
        )
        self._until("the overview", (self._root / "outbox" / "index.html").exists)

    def _packet(self, project: str, ready: Callable[[dict[str, Any]], bool] = bool) -> dict[str, Any]:
        def read() -> dict[str, Any] | None:
            packet: dict[str, Any] = json.loads(
                (self._root / "outbox" / project / "packet.json").read_bytes()
            )
            return packet if ready(packet) else None

        return self._until(f"the packet of {project}", read)

    def _judge(self, proposal: dict[str, Any], decision: str, rationale: str, **more: str) -> str:
        path = self._root / "inbox" / f"{decision}.json"
        verdict = {"proposal": proposal["id"], "decision": decision, "expert": "cost-lead", **more}
        path.touch(0o644)
        path.write_text(json.dumps({**verdict, "rationale": rationale}))

        def read() -> str | None:
            line = Path(receipt_name(str(path))).read_text().splitlines()[0]
            return line if line.startswith(("promoted", "recorded")) else None

        return self._until(f"the receipt of {path.name}", read)

    def _until(self, what: str, read: Callable[[], T | None]) -> T:
        clock = Clock()
        deadline = clock.monotonic() + _PATIENCE_SECONDS
        while clock.monotonic() < deadline and self._daemon.poll() is None:
            with suppress(FileNotFoundError):
                if found := read():
                    return found
            clock.pause(0.02, Event())
        raise TimeoutError(f"{what} did not appear")


def _baseline(packet: dict[str, Any]) -> str:
    baseline = packet["baseline"]
    yearly = {"yearly": baseline["yearly_cost"]} if baseline["yearly_cost"] else {}
    return amounts(baseline["totals"] | yearly, packet["currency"])


def _together(packet: dict[str, Any]) -> str:
    return amounts({per: band["p50"] for per, band in packet["combined_saving"].items()}, packet["currency"])
