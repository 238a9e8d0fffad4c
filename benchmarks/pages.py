"""How long the pages take to write, and how large they are."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import Figure, best_of
from harness import DATA
from harness.office import Office, command
from harness.pages import overview_with, packet_with
from savefold.run.packet import Packet
from savefold_daemon.publish import html, markdown
from savefold_daemon.publish.overview import index_page
from savefold_daemon.publish.sentences import Sentences
from savefold_daemon.publish.view import PacketView

_EXAMPLES = {
    "fv42-road": 68_691,
    "harbour-office": 69_059,
    "portal-programme": 72_387,
    "webshop-cloud": 84_255,
}
_ROADS = {"41012-208927-12": 44_659, "58000-220806-11": 80_027, "50052-217868-10": 134_923}
"""The bytes of each project's first packet.html in version 0.1.0. The median of all 179 roads was 78,956."""
_SMALL = "41012-208927-12"
"""It has three proposals, so most of it is the style and scripts that every packet has. It has no target."""


def _both(packet: Packet) -> str:
    markdown.render("packet.md", packet=packet, shown=PacketView(packet))
    local = Sentences(packet).rewritten(packet)
    return html.render("packet.html", packet=local, shown=PacketView(local), history=())


def _sizes(office: Office, released: dict[str, int]) -> Iterator[Figure]:
    office.run()
    for project, before in released.items():
        size = (office.root / "outbox" / project / "packet.html").stat().st_size
        name, measured = f"packet.html of {project}", f"{size / 1000:.1f} kB, was {before / 1000:.1f}"
        yield (
            Figure(name, measured)
            if project == _SMALL
            else Figure(name, measured, "no larger", size <= before)
        )


def _typical_sizes(root: Path) -> Iterator[Figure]:
    command("init", "--examples", "--root", root / "examples")
    yield from _sizes(Office(root / "examples"), _EXAMPLES)
    if (DATA / "roads").is_dir():
        office = Office(root / "roads")
        office.write("shared/prices/prices.csv", (DATA / "roads/prices.csv").read_bytes())
        for project in _ROADS:
            costs = f"bundles/{project}/costs.csv"
            office.write(costs, (DATA / "roads" / costs).read_bytes())
        yield from _sizes(office, _ROADS)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as root:
        yield from _typical_sizes(Path(root))
    for count in (10, 2000):
        packet = packet_with(count)
        each = best_of(3, lambda packet=packet: _both(packet)) / count * 1000
        size = len(_both(packet).encode()) / 1000
        measured = f"{each:.2f} ms a proposal, {size:,.0f} kB of HTML"
        yield Figure(f"packet.html and packet.md, {count:,} proposals", measured, "1 ms", each <= 1)
    overview = overview_with(10_000)
    seconds, size = best_of(3, lambda: index_page(*overview)), len(index_page(*overview).encode()) / 1e6
    yield Figure("index.html, 10,000 projects", f"{seconds:.2f} s, {size:.1f} MB", "under 1 s", seconds < 1)
