"""How long the pages take to write, and how large they are."""

from collections.abc import Iterator

from benchmarks import Figure, best_of
from harness.pages import overview_with, packet_with
from savefold.run.packet import Packet
from savefold_daemon.publish import html, markdown
from savefold_daemon.publish.overview import index_page
from savefold_daemon.publish.view import PacketView


def _both(packet: Packet) -> str:
    shown = PacketView(packet)
    markdown.render("packet.md", packet=packet, shown=shown)
    return html.render("packet.html", packet=packet, shown=shown, history=())


def run() -> Iterator[Figure]:
    for count in (10, 2000):
        packet = packet_with(count)
        each = best_of(3, lambda packet=packet: _both(packet)) / count * 1000
        size = len(_both(packet).encode()) / 1000
        measured = f"{each:.2f} ms a proposal, {size:,.0f} kB of HTML"
        yield Figure(f"packet.html and packet.md, {count:,} proposals", measured, "1 ms", each <= 1)
    overview = overview_with(10_000)
    seconds, size = best_of(3, lambda: index_page(*overview)), len(index_page(*overview).encode()) / 1e6
    yield Figure("index.html, 10,000 projects", f"{seconds:.2f} s, {size:.1f} MB", "under 1 s", seconds < 1)
