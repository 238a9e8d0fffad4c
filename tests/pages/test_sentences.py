"""A page writes the product's numbers for its locale, and never one that is part of a name."""

import pytest

from harness.pages import packet_with
from savefold.validate.measure import Citation
from savefold_daemon.publish.sentences import Sentences

NAMES = [
    "Studio 2.5",
    "2.5 Ton Trucks",
    "Xerox 7845",
    "Pipe, 1,200 mm",
    "Slope 2.5%",
    "Zone -5",
    "db 4.2 (b)",
]
NAMES += ["05.2", "m5.2xlarge", "bid 1.2 final.csv", "1.2.3", "Kerb (0.5 m)"]
"""The packet lists none of these."""


@pytest.fixture(scope="module")
def in_german():
    packet = packet_with(1)
    paid = Citation(kind="row", file="paid.csv", quote="Paid again: 2026-03-02, 2.5 Ton Trucks, Hire: 90.00")
    proposals = (packet.proposals[0].but(evidence=(paid,)),)
    return Sentences(packet.but(locale="de_DE", proposals=proposals)).rewritten


@pytest.mark.parametrize("name", [*NAMES, "2.5 Ton Trucks"])
def test_a_name_stays_as_it_is_among_figures(in_german, name):
    said = "{0} was paid {1}, and the largest: {0} ({1}). For {0}, cost = {2} x 2 = {1}."
    assert in_german(said.format(name, "2,400.50", "1200.25")) == said.format(name, "2.400,50", "1.200,25")


def test_a_row_keeps_all_before_its_figures_and_a_documents_words_stay_whole(in_german):
    row = Citation(kind="line", file="costs.csv", quote="Tree: 2.5 to 3.5 inch: 1,020.5 sq m x 2 = 2,041")
    assert in_german(row).quote == "Tree: 2.5 to 3.5 inch: 1.020,5 sq m x 2 = 2.041"
    read = Citation(kind="fact", file="spec.pdf", quote="RAP: up to 12.5% of 1,000 t", fact="rap: 12.5%")
    assert in_german(read) == read
