"""The buttons that answer a question, give facts and confirm a match."""

import pytest

from harness.office import HEADER, Office, note
from tests.prices.histories import agreed, line, table

HOSTILE = 'tilbud "æ" <i>.csv'
SERVERS = "code,description,amount\nA,Linux m5.xlarge instance,900000\nB,Linux c5.large instance,700000\n"


@pytest.fixture(scope="module")
def asking(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("asking"))
    office.project("quotes")
    office.write(f"bundles/quotes/{HOSTILE}", "description,amount\nGravel,600000\nStone,900000\n")
    office.write("shared/prices/old.csv", table(agreed()))
    undated = [{key: value for key, value in row.items() if key != "date"} for row in agreed()]
    office.project("sewer", table([line(description="Storm Sewer, Cl A, 12 inch")]), project=note("project"))
    office.project(
        "base", HEADER + "05.1,Aggregate base course,9000,t,300,2700000\n", project=note("project")
    )
    office.project("servers", SERVERS, project=note("project", recurs="yearly", stage="operating"))
    office.run()
    office.write("shared/prices/tabs/new.csv", table([row | {"description": "Kerb"} for row in undated]))
    office.run()
    return office


@pytest.fixture
def open_packet(asking, visit):
    def open_packet(project, **options):
        return visit(asking.root / "outbox" / project / "packet.html", **options)

    return open_packet


def save(office, form):
    """Moves the download to where the page says, as a person would, and makes a pass."""
    with form.page.expect_download() as download:
        form.locator("button").click()
    download.value.save_as(
        form.locator("[role=status] code").inner_text() + download.value.suggested_filename
    )
    office.run()


def test_a_candidate_is_saved_once_and_settles_its_question(asking, open_packet):
    page = open_packet("quotes")
    save(asking, page.locator("form.answer", has=page.get_by_role("heading", name=f"Only {HOSTILE}")))
    assert page.locator("#questions button:enabled").count() == 0
    assert asking.packet("quotes")["baseline"]["total"] == 1_500_000


def test_a_confirmed_match_gives_a_price_check(asking, open_packet):
    save(asking, open_packet("sewer").locator("#unchecked form"))
    assert [p["kind"] for p in asking.proposals("sewer")] == ["price-above-reference"]


def test_a_question_about_the_price_history_is_answered_on_the_overview(asking, visit):
    page = visit(asking.root / "outbox/index.html")
    form = page.locator("#price-questions form", has_text="On the day")
    form.locator("[type=date]").fill("2026-05-04")
    page.reload()
    save(asking, form)
    (answer,) = (asking.root / "shared/prices/tabs").glob("answer-*.md")
    assert "2026-05-04" in answer.read_text()
    page.reload()
    assert page.locator("#price-questions").count() == 0


def test_a_share_is_read_as_typed_and_outlasts_a_reload_and_one_that_cannot_be_is_not_saved(
    asking, open_packet
):
    page = open_packet("base", locale="nb-NO")
    form = page.locator("form.answer", has_text="recycled_aggregate_share")
    form.locator("input").press_sequentially("120")
    form.locator("button").click()
    assert form.locator("output").inner_text() == "It must be from 0 to 100."
    assert form.locator("[role=status]").inner_text() == ""
    form.locator("input").fill("42,5 %")
    page.reload()
    assert form.locator("output").inner_text() == "Read as 42.5%"
    save(asking, form)
    (proposal,) = (p for p in asking.proposals("base") if p["kind"] == "recycled-aggregate")
    assert proposal["evidence"][1]["quote"] == "recycled_aggregate_share: 42.5%"


def test_lines_are_ticked_for_a_fact_that_names_them(asking, open_packet):
    form = open_packet("servers").locator("form.answer", has_text="runs_on_arm")
    form.locator("summary").click()
    form.get_by_label("c5.large").check()
    form.page.reload()
    assert form.get_by_label("c5.large").is_visible()
    save(asking, form)
    (proposal,) = (p for p in asking.proposals("servers") if "Arm" in p["title"])
    assert proposal["lines"] == ["B"]
