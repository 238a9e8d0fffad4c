"""A packet as its reader meets it: on a desktop, on a phone and on paper."""

import io
import re

import pdfplumber
import pytest

from harness.office import COSTS, Office, measure, note
from harness.pages import packet_with
from savefold_daemon.publish.packets import views
from tests.prices.histories import FILE, PIPE, agreed, line, table

RANGE = {"low": 0.05, "likely": 0.1, "high": 0.2}
WALL = "Støttemur 2.5 m, type 1,200"
RATIONALE = "Tegning 4.2 viser 1,020 tonn."
QUOTE = "description,amount\nGravel,600000\nStone,900000\n"
PAYMENTS = """date,supplier,invoice,description,amount
2026-03-02,Acme,A-17,Survey,27168.50
2026-03-09,Brick Ltd,B-4,Repairs,9100.20
2026-03-12,Acme,A-17,Survey,27168.50
"""


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A Norwegian project with many kinds of verdict, and two that get a question. Tests only read it."""
    office = Office(tmp_path_factory.mktemp("judged"))
    office.settings(policy={"two_experts_above": 400_000})
    office.write(FILE, table(agreed()))
    office.project(
        "vei",
        table([line(), line(1740.5, WALL, 1020, "tonn", "6.2"), line(900, "Pukk", 5000, "m3", "7.1")]),
        project=note("project", currency="NOK"),
        lower=measure("Lower wall", "6.2", 0.158, kind="lower-the-wall"),
        cheaper=measure("Cheaper wall", "6.2", RANGE, "price"),
        disputed=measure("Less stone", "7.1", 0.01),
        large=measure("Cheaper stone", "7.1", 0.1, "price"),
        one=measure("Shorter pipe", "L0005", excludes=["Thinner pipe"]),
        other=measure("Thinner pipe", "L0005", 0.05),
        close=measure("Own quarry", "7.1", RANGE | {"high": 0.12}, implementation_cost=380_000),
    )
    for name in ("asked", "answered"):
        office.project(name, less=measure(kind="lower-the-wall"), more=measure("Less gravel", "03.1"))
    office.run()
    for title, decision, keys in [
        ("Lower wall", "approved", {"saving": 10_000, "rationale": RATIONALE}),
        ("Cheaper wall", "approved", {}),
        ("Less stone", "approved", {}),
        ("Less stone", "rejected", {"expert": "Bob"}),
        ("Cheaper stone", "approved", {}),
        ("Shorter pipe", "approved", {}),
    ]:
        office.drop(office.proposal(title, "vei"), decision, **{"expert": "Ann", **keys})
    office.drop(office.proposal(project="asked"), expert="Ann")
    for name in ("asked", "answered"):
        office.write(f"bundles/{name}/quote.csv", QUOTE)
    office.run()
    (office.root / "bundles/answered/quote.csv").unlink()
    office.write("bundles/answered/costs.csv", COSTS.replace("180,558000", "100,310000"))
    office.run()
    return office


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture
def read(tab):
    def read(office, project, width=1280):
        tab.set_viewport_size({"width": width, "height": 900})
        tab.goto((office.root / "outbox" / project / "packet.html").as_uri())
        return tab

    return read


def text(locator):
    return " ".join(locator.inner_text().split())


def card(page, title):
    return page.locator(".card", has=page.locator("h3", has_text=title))


def row(page, title):
    return page.locator(".lists tr", has_text=title)


def printed(page):
    with pdfplumber.open(io.BytesIO(page.pdf(format="A4"))) as paper:
        return [" ".join(sheet.extract_text_simple().split()) for sheet in paper.pages]


def test_a_row_has_the_figure_that_counts_and_a_total_says_why_it_is_not_their_sum(judged, read):
    page = read(judged, "vei")
    assert "10 000 kr the expert's figure, forecast 280 " in text(row(page, "Lower wall"))
    assert text(card(page, "Lower wall").locator(".lead")).startswith("Approved saving 10 000 kr once")
    approved = judged.proposals("vei", "approved")
    of_rows = sum(p["approved_saving"] or p["saving"]["p50"] for p in approved)
    total = judged.packet("vei")["totals"]["approved"]["once"]["p50"]
    numbers = sorted(judged.proposal(title, "vei")["number"] for title in ("Lower wall", "Cheaper wall"))
    why = text(page.locator(".lists>p", has_text="Approved:"))
    assert f"add up to {of_rows:_.0f} kr, and the total is {total:_.0f} kr".replace("_", " ") in why
    assert "Proposals {} and {} overlap on cost lines".format(*numbers) in why


def test_the_alternative_that_was_not_chosen_is_in_no_total_and_waits_for_nobody(judged, read):
    page = read(judged, "vei")
    assert text(row(page, "Thinner pipe")).endswith("Not chosen")
    assert "in no total" in text(row(page, "Thinner pipe"))
    assert text(page.locator("nav a", has_text="To decide")) == "To decide 4"


def test_a_held_proposal_says_who_must_do_what(judged, read):
    page = read(judged, "vei")
    assert "Bob must approve it, or Ann must reject it." in text(card(page, "Less stone"))
    assert "someone other than Ann must approve it" in text(card(page, "Cheaper stone"))
    assert "promotes it" not in text(card(page, "Less stone")) + text(card(page, "Cheaper stone"))
    page = read(judged, "asked")
    assert "the bundle's authors must answer its questions" in text(card(page, "Less stone"))
    assert "Withdrawn" not in text(page.locator("main"))
    assert not judged.packet("asked")["totals"]["proposed"]


def test_a_question_is_whole_and_leaves_no_trace_once_it_is_answered(judged, read):
    (question,) = judged.packet("asked")["baseline"]["questions"]
    assert question["message"].replace("`", "") in text(read(judged, "asked").locator("#questions"))
    said = text(read(judged, "answered").locator("main"))
    assert "Its cost lines changed" in said and "open questions" not in said


def test_a_lesson_names_no_kind_by_its_internal_name(judged, read):
    lessons = text(read(judged, "answered").locator("#lessons"))
    assert "this kind of measure" in lessons and "lower-the-wall" not in lessons


def test_a_norwegian_page_has_one_number_format_and_leaves_users_words_alone(judged, examples, read):
    def all_text(office, project):
        page = read(office, project)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        return text(page.locator("main"))

    said = all_text(judged, "vei")
    assert f"{WALL}: 1 020 tonn x 1 740,5 = 1 775 310" in said and "15,8% of quantity" in said
    assert said.count(RATIONALE) == 2 and "Line 6.2" in said
    said += all_text(examples, "fv42-road")
    ours = re.sub(rf"{WALL}|{RATIONALE}|(?:[Ll]ine|cut on|code) [\d.]+", "", said)
    assert re.findall(r"\S*(?:\d\.\d|\d,\d{3},\d|[1-9]\d,\d{3}\b|\d{4},\d\d\b|\d NOK)\S*", ours) == []


def test_a_price_check_that_costs_nothing_shows_its_figure_range_and_evidence_only(examples, read):
    check = card(read(examples, "fv42-road"), "Check the price of Asfalt")
    assert check.locator(".figures dt").all_inner_texts() == ["Likely headroom"]
    assert "Range" in text(check.locator(".figures")) and "Agreed price" in text(check)
    assert not re.search("(?i)net |payback|paid back|return|chance of", check.locator(".case").text_content())
    assert not check.locator("svg").count()


def test_life_cycle_figures_come_with_a_close_call_and_a_chance_with_enough_verdicts(judged, examples, read):
    close = card(read(judged, "vei"), "Own quarry")
    assert re.search(r"Net value [\d ]+ kr once Range .* chance of a loss", text(close))
    assert close.get_by_role("img", name="S-curve").is_visible()
    assert close.get_by_role("img", name="Tornado").is_visible()
    assert "Chance of approval" not in text(close)
    page = read(examples, "portal-programme")
    assert re.search(r"Net value €[\d,]+ over 5 years", text(card(page, "Buy Virtual town hall")))
    assert not re.search("rate of return|Chance of approval", page.locator("main").text_content())


def test_five_verdicts_in_a_project_support_a_chance_of_approval(office, read):
    office.project(**{f"m{n}": measure(f"Idea {n}", reduction=(n + 1) / 100) for n in range(6)})
    office.run()
    *rejected, last, _ = office.proposals()
    for proposal in rejected:
        office.drop(proposal, "rejected")
    office.run()
    assert "Chance of approval" not in text(read(office, "road").locator("main"))
    office.judge(last, "rejected")
    assert "lowered" in text(read(office, "road").locator("h4:has-text('Chance of approval') + ul"))


def test_each_kind_of_number_has_its_word_and_its_own_line(office, read):
    office.write(FILE, table(agreed()))
    office.project(costs=table([line(), line(50, "Kerb", 900, "m", "K")]), less=measure(line="K"))
    office.write("bundles/paid/payments.csv", PAYMENTS)
    office.run()
    office.write("bundles/road/award/contract.csv", table([line(110)]))
    office.run()
    marks = []
    for project in ("paid", "road"):
        page = read(office, project)
        marks += page.locator(".card .lead, .measured").evaluate_all(
            "all => all.map(e => [e.innerText.split(/[\\n:]/)[0], getComputedStyle(e).borderLeftStyle])"
        )
    assert dict(marks) == {
        "Likely saving": "solid",
        "Likely headroom": "dashed",
        "At stake": "dotted",
        "Measured": "double",
    }
    assert "Headroom, not a saving" in text(card(page, PIPE).locator("header"))


def test_an_option_is_marked_with_its_proposals_state_and_leads_to_it(office, examples, read):
    page = read(examples, "portal-programme")
    blocked = page.locator("#options tr", has_text="Blocked")
    assert "€160,000 in no total" in text(blocked) and not blocked.locator(".r b").count()
    blocked.get_by_role("link").click()
    assert "Buy Home care booking" in text(page.locator(".card:target h3"))

    for name in ("Portal", "Archive"):
        office.write(
            f"bundles/it/{name}.md", note("initiative", title=name, annual_cost=9000, vendor_cost=4000)
        )
    office.run()
    first, second = office.proposals("it")
    office.drop(second)
    office.judge(first)
    office.judge(first, "realised", saving=3000)
    page = read(office, "it")
    assert sorted(page.locator("#options .pill").all_inner_texts()) == ["Chosen", "Realised"]
    assert "realised at 3,000" in text(page.locator("#options"))


@pytest.mark.parametrize("project", ["fv42-road", "portal-programme", "webshop-cloud"])
def test_on_a_phone_every_name_and_figure_is_whole_and_in_view(examples, read, project):
    page = read(examples, project, 390)
    cut = page.evaluate("""() => {
      document.querySelectorAll("details").forEach(fold => fold.open = true);
      const cut = [];
      for (const cell of document.querySelectorAll("main :is(td, th, dd, h3)")) {
        const words = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range();
        while (words.nextNode()) for (const word of words.currentNode.data.matchAll(/[\\p{L}\\d\\xa0,]+/gu)) {
          range.setStart(words.currentNode, word.index);
          range.setEnd(words.currentNode, word.index + word[0].length);
          const pieces = [...range.getClientRects()];
          if (pieces.length > 1 || pieces[0]?.right > 390) cut.push(word[0]);
        }
      }
      return cut;
    }""")
    assert cut == []
    assert all(amount.is_visible() for amount in page.locator(".lists :is(.amount, .pill), dd.big").all())


def test_paper_repeats_headings_and_says_what_it_leaves_out(tab, tmp_path):
    (tmp_path / "packet.html").write_text(views(packet_with(40))["packet.html"])
    tab.goto((tmp_path / "packet.html").as_uri())
    tab.evaluate("[...document.querySelectorAll('.card')].slice(12).forEach(card => card.remove())")
    tab.evaluate("[...document.querySelectorAll('.card')].slice(1, 10).forEach(card => card.remove())")
    tab.locator(".card .text").first.evaluate("why => why.textContent = 'Long reason\\n'.repeat(70)")
    sheets = printed(tab)
    listing = [sheet for sheet in sheets if " 1 000 Ready" in sheet]
    assert len(listing) > 1 and all("State" in sheet for sheet in listing)
    title = text(tab.locator(".card h3").first)
    continued = [sheet for sheet in sheets if "Long reason" in sheet]
    assert len(continued) > 1 and all(title in sheet for sheet in continued)
    paper = " ".join(sheets)
    assert paper.count("costs.csv, row") == 1 and paper.count("folded, so not printed") == 2
    assert "Your verdict" not in paper
