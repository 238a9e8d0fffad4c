"""A page writes the product's numbers for its locale, and never one that is part of a name."""

import pytest

from harness.pages import packet_with
from savefold.run.packet import Packet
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


@pytest.mark.parametrize(
    ("locale", "stored", "shown"),
    [
        ("de_DE", "It is -1,234.50 NOK, or 15.8% of 12.", "It is −1.234,50 NOK, or 15,8% of 12."),
        ("en_IN", "It costs 1,482,500.25.", "It costs 14,82,500.25."),
        ("nb_NO", "In 2026, row 4594 has 0.5 t for 1,200 NOK.", "In 2026, row 4594 has 0,5 t for 1 200 kr."),
        ("nb_NO", "a = min(7400 x 0.6, 2600) = 2600.", "a = min(7 400 x 0,6, 2 600) = 2 600."),
        ("de_DE", "3 x (5 - 4 awarded in a.csv, row 1041) = 3.", None),
        ("de_DE", "Lines 5.2 and 6.1 of v1.2.csv, 03.12, 2026-09-01 and 1.2.2026.", None),
        ("de_DE", "Is '1.200' in \"Pipe 2.5\" to be `0.12`?", None),
    ],
)
def test_a_sentence_takes_the_pages_number_format_where_the_number_is_the_products(locale, stored, shown):
    packet = Packet(project="p", title="p", run="1", at="", status="complete", currency="NOK", locale=locale)
    assert " ".join(Sentences(packet).rewritten(stored).split()) == (shown or stored)


@pytest.mark.parametrize("name", [*NAMES, "2.5 Ton Trucks"])
def test_a_name_stays_as_it_is_among_figures(in_german, name):
    said = "{0} was paid {1}, and the largest: {0} ({1}). For {0}, cost = {2} x 2 = {1}."
    assert in_german(said.format(name, "2,400.50", "1200.25")) == said.format(name, "2.400,50", "1.200,25")


def test_a_row_keeps_all_before_its_figures_and_a_documents_words_stay_whole(in_german):
    row = Citation(kind="line", file="costs.csv", quote="Tree: 2.5 to 3.5 inch: 1,020.5 sq m x 2 = 2,041")
    assert in_german(row).quote == "Tree: 2.5 to 3.5 inch: 1.020,5 sq m x 2 = 2.041"
    read = Citation(kind="fact", file="spec.pdf", quote="RAP: up to 12.5% of 1,000 t", fact="rap: 12.5%")
    assert in_german(read) == read
