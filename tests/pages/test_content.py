"""What the pages and packet.md say. No browser is needed."""

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from harness.office import measure, note
from harness.pages import packet_with
from savefold.common.values import Band
from savefold.propose.model.budget import Stop
from savefold.run.packet import Packet
from savefold.validate.result import Adjustment, Driver
from savefold_daemon.publish import charts
from savefold_daemon.publish.amounts import amounts
from savefold_daemon.publish.packets import views
from savefold_daemon.publish.sentences import Sentences

BOTH = pytest.mark.parametrize("view", ["packet.html", "packet.md"])


def words(source, view="packet.html"):
    html = MarkdownIt().enable("table").render(source) if view.endswith(".md") else source
    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"])
    return " ".join(tree.body.text().split())


def told(office, project, view):
    return words((office.root / "outbox" / project / view).read_text(), view)


@BOTH
@pytest.mark.parametrize("project", ["fv42-road", "harbour-office", "webshop-cloud", "portal-programme"])
def test_a_view_tells_all_that_a_decision_needs(examples, project, view):
    packet, text = Packet.model_validate(examples.packet(project)), told(examples, project, view)
    packet = Sentences(packet).rewritten(packet) if view == "packet.html" else packet
    waiting = [p for p in packet.proposals if p.state in ("open", "held")]
    wanted = [
        *(p.id for p in packet.proposals),
        *(said.rationale for p in packet.proposals for said in p.verdicts),
        *(cited.place for p in waiting for cited in p.evidence),
        *(cited.quote for p in waiting for cited in p.evidence if cited.kind != "price"),
        *(moved for p in waiting if p.chance_supported for moved in p.moved_by),
        *(
            finding.message
            for p in waiting
            for finding in p.findings
            if p.basis != "generic" or finding.check != "unsourced"
        ),
        *(finding.message for finding in packet.findings if finding.initiatives),
        *(trade for option in packet.options for trade in option.trade_offs),
        *(item.reason for item in packet.rejections),
        *(miss.worth_basis if miss.wanted else miss.reason for miss in packet.near_misses),
        *(fact.name for miss in packet.near_misses for fact in miss.wanted),
        *(receipt.message for receipt in packet.receipts),
        *(lesson.text for lesson in packet.lessons),
        *packet.changes,
    ]
    assert len(wanted) > 20
    assert [
        item for item in wanted if " ".join(item.replace("`", "").split()) not in text.replace("`", "")
    ] == []


@BOTH
def test_a_finding_that_holds_a_proposal_is_said_once(examples, view):
    text = told(examples, "portal-programme", view)
    assert "It needs human review" in text
    assert text.count("Stopping Virtual town hall is irreversible.") == 1


@BOTH
def test_questions_come_first_with_a_concept_that_answers_them(examples, view):
    source = (examples.root / "outbox/two-quotes" / view).read_text()
    tree = LexborHTMLParser(MarkdownIt().render(source) if view.endswith(".md") else source)
    choices = examples.packet("two-quotes")["baseline"]["questions"][0]["candidates"]
    assert tree.css_first("h2").text() == "Questions to answer first"
    assert [pre.text().strip() for pre in tree.css("pre")] == [
        choice["concept"].strip() for choice in choices
    ]


@BOTH
def test_a_stop_and_what_learning_adjusted_are_told(view):
    packet = packet_with(1)
    learnt = packet.proposals[0].but(
        adjustment=Adjustment(centre=0.8, note="Outcomes ran lower."),
        unadjusted=Band(p10=1, p50=777, p90=999),
    )
    stopped = packet.but(
        proposals=(learnt,), status="stopped", stop=Stop(cause="usd", message="No money left.")
    )
    text = words(views(stopped)[view], view)
    assert "The run stopped early. No money left." in text
    assert "Outcomes ran lower. Unadjusted, the saving is 777" in text


@BOTH
def test_the_alternative_to_an_approved_proposal_is_not_called_ready(office, view):
    office.project(less=measure(excludes=["Less gravel"]), other=measure("Less gravel", "03.1"))
    office.run()
    assert told(office, "road", view).count("Only one can be approved") == 2
    office.judge(office.proposal())
    text = told(office, "road", view)
    assert "An alternative is approved already" in text
    assert "Not chosen" in text and "Ready" not in text


def test_a_damaged_record_of_an_old_run_holds_up_no_packet(office):
    office.project()
    office.run()
    office.write(f"outbox/road/runs/{office.runs()[0]}/result.json", "[1")
    office.judge(office.proposal())
    assert all(run in told(office, "road", "packet.html") for run in office.runs())
    assert "Receipt: promoted" in told(office, "road", "packet.html")


def test_the_overview_keeps_proposed_approved_and_realised_apart(examples):
    tree = LexborHTMLParser((examples.root / "outbox/index.html").read_text())
    row = next(row for row in tree.css("#projects tr") if "fv42-road" in row.text())
    totals, write = examples.packet("fv42-road")["totals"], amounts("NOK")
    cells = [cell.text() for cell in row.css("[data-money]")]
    assert cells == [
        write.money(14_280_600),
        write.money(totals["proposed"]["once"]["p50"]),
        "–",
        "900\xa0kr",
    ]
    text = words(tree.html)
    assert all(part in text for part in ("900 kr realised", "Bundle authors", "Model spend", "Last pass"))


@pytest.mark.parametrize(
    ("keys", "baseline"),
    [
        ({"currency": "NOK"}, "1 482 500 kr"),
        ({"currency": "USD"}, "$1,482,500"),
        ({"currency": "EUR", "locale": "de-DE"}, "1.482.500 €"),
        ({"currency": "INR"}, "₹14,82,500"),
        ({"currency": "GBP", "locale": "../no such"}, "£1,482,500"),
        ({"currency": "XYZ", "locale": "zz_ZZ"}, "XYZ 1,482,500"),
    ],
)
def test_amounts_are_written_for_their_currency_and_locale(office, keys, baseline):
    office.project(project=note("project", **keys), less=measure())
    office.run()
    assert f"Baseline, one-off {baseline} " in told(office, "road", "packet.html")


@given(
    st.integers(-(10**13), 10**13),
    st.sampled_from(
        [("NOK", "nb_NO"), ("EUR", "fr_FR"), ("EUR", "nl_NL"), ("USD", "en_US"), ("INR", "en_IN")]
    ),
)
def test_whole_amounts_agree_with_babel(amount, where):
    currency, locale = where
    expected = format_currency(amount, currency, locale=locale).replace(f"{amounts(*where).decimal}00", "", 1)
    assert amounts(*where).money(amount) == expected.replace("-", "−")


@given(st.lists(st.floats(-1e15, 1e15), min_size=19, max_size=19).map(sorted))
def test_charts_stay_inside_their_frame_whatever_the_amounts(curve):
    curve, write = [round(amount, 2) for amount in curve], amounts("USD")
    drawn = charts.s_curve(curve, write) + charts.tornado(
        [Driver(name="x", low=curve[1], high=curve[9])], 0, write
    )
    tree = LexborHTMLParser(drawn)
    across = [float(dot.attributes["cx"]) for dot in tree.css("circle")]
    assert len(across) == 3
    assert across == sorted(across)
    assert all(0 <= float(text.attributes.get("x", 0)) <= 360 for text in tree.css("text"))


@pytest.mark.parametrize("project", ["fv42-road", "portal-programme", "two-quotes"])
def test_users_text_stays_text_in_the_wording_that_markdown_shares_with_the_page(examples, project):
    marked = "*a* <i>b</i> [c](d) | & e"
    free = {"title", "message", "reason", "rationale", "expert", "label", "text", "quote", "description"}

    def mark(value, key=""):
        if isinstance(value, dict):
            return {k: v if k == "reason" and "decision" in value else mark(v, k) for k, v in value.items()}
        if isinstance(value, list):
            return [mark(item) for item in value]
        return f"{value} {marked}" if key in free and value else value

    source = views(Packet.model_validate(mark(examples.packet(project))))["packet.md"]
    tree = LexborHTMLParser(MarkdownIt().enable("table").render(source))
    assert tree.css("em, i, a") == []
    assert tree.body.text().count(marked) == tree.body.text().count("[c]") > 3


def test_beside_a_question_a_page_shows_no_baseline_and_an_approval_keeps_its_currency(office):
    office.project(project=note("project", currency="EUR"), less=measure())
    office.run()
    office.judge(office.proposal(), saving=1000)
    office.write("bundles/road/project.md", "---\ntype: project\ntitle: [\n---\n")
    office.run()
    said = told(office, "road", "packet.html")
    assert "Not known until the questions are answered" in said and "1,482,500" not in said
    assert "Approved €1,000" in said
