"""A page writes the product's numbers for its locale, and never one that is part of a name."""

from datetime import date

import pytest

from harness.office import HEADER, note
from savefold import pipeline
from savefold.run.inputs import Inputs, Sources
from savefold.run.names import named_numbers
from savefold.run.packet import Packet
from savefold.validate.measure import Citation
from savefold_daemon.publish.sentences import Sentences

NAMES = ["Studio 2.5", "2.5 Ton Trucks", "Pipe, 1,200 mm", "Slope of 3.5%", "Zone -5", "Kerb (0.5 m)"]
NAMES += ["7.5% solution", "1,500 to 2,000 t", "Gift card for 500 NOK", "Sheet 2400 x 1200", "4.25"]


@pytest.fixture(scope="module")
def in_german():
    """The names stand only in the project's files, and in the packet's sentences."""
    rows = "".join(f'L{n},"{name}",1,m,100,100\n' for n, name in enumerate(NAMES))
    files = {"costs.csv": HEADER + rows, "project.md": note("project", currency="NOK", locale="de_DE")}
    inputs = Inputs(Sources("p", {name: text.encode() for name, text in files.items()}), date(2027, 1, 4))
    packet = pipeline.run(inputs).packet.but(changes=tuple(NAMES))
    return Sentences(packet, named_numbers(packet, inputs, pipeline.read(inputs.sources))).rewritten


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


@pytest.mark.parametrize("name", NAMES)
def test_a_name_stays_as_it_is_among_figures(in_german, name):
    said = "{0} was paid {1}, and the largest: {0} ({1}). For {0}, cost = {2} x 2 = {1}."
    assert in_german(said.format(name, "2,400.50", "1200.25")) == said.format(name, "2.400,50", "1.200,25")


def test_a_page_keeps_a_suppliers_name_also_while_its_file_cannot_be_read(office):
    name = "7.5% Solutions"
    rows = "".join(f"2026-03-0{day},{name},INV-1,Repairs,40000.50\n" for day in (2, 5))
    costs = f"date,supplier,reference,description,amount\n{rows}2026-04-01,Other,B,Rent,900\n"
    office.project(costs=costs, project=note("project", locale="de_DE", recurs="yearly"))
    office.run()
    office.drop(office.proposals()[0], expert="1.5 line support")
    for text in (costs, "PK\x00"):
        office.write("bundles/road/costs.csv", text)
        office.run()
        page = (office.root / "outbox/road/packet.html").read_text()
        assert f"{name} was paid 40.000,50" in page and "7,5%" not in page and "1,5 line" not in page


def test_a_row_keeps_all_before_its_figures_and_a_documents_words_stay_whole(in_german):
    row = Citation(kind="line", file="costs.csv", quote="Tree: 2.5 to 3.5 inch: 1,020.5 sq m x 2 = 2,041")
    assert in_german(row).quote == "Tree: 2.5 to 3.5 inch: 1.020,5 sq m x 2 = 2.041"
    read = Citation(kind="fact", file="spec.pdf", quote="RAP: up to 12.5% of 1,000 t", fact="rap: 12.5%")
    assert in_german(read) == read
