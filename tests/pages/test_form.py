"""From opening a packet on disk to its promotion, in a real browser."""

import json

import pytest

from harness.office import COSTS, HEADER, measure, note
from savefold.common.errors import InputError
from savefold.decide.verdict import read_verdict, read_verdicts

GUARDED = HEADER + "1,Safety barriers,100,m,1000,100000\n"

EITHER, UNREADABLE, BESIDE, DECIMALS = "or a decimal mark", "not one amount", "beside the number", "decimals"
AMOUNTS = {
    **dict.fromkeys(("1.200,50", "1 200,50", "1,200.50", "1200,5", "1\u202f200.5", "1’200.50"), 1200.5),
    **dict.fromkeys(("1.200.000", "1,200,000", "12,00,000", "1.2M", "1,2 m", "1,2 MNOK"), 1_200_000),
    **dict.fromkeys(("120k", "120 K", "NOK 120k", "120 kkr", "kr. 120 000", "120.000,-"), 120_000),
    **dict.fromkeys(("120kr", "120 kroner", " 0120 ", "0.120k"), 120),
    **dict.fromkeys(("-1,20", "−kr 1.2", "kr -1.2"), -1.2),
    "0": 0,
    "1.1k": 1100,
    **dict.fromkeys(("1.200", "1,200", "277,350 kr", "1.200M"), EITHER),
    **dict.fromkeys(("much", "1.200.50", "12 00", "1,2,3", "1e5", "100-200", "1.200 000"), UNREADABLE),
    **dict.fromkeys(("120 EUR", "$120", "12%", "120kk", ".5", "5-", "--5", "(5)", "1 mrd"), BESIDE),
    **dict.fromkeys(("1200.500", "1.200,000", "0.125"), DECIMALS),
}
"""What is typed in a project in NOK, and its amount or the cause of its error, for page and daemon alike."""


@pytest.fixture
def page(office, visit):
    def page(**options):
        office.run()
        return visit(office.root / "outbox/road/packet.html", **options)

    return page


def fill(form, decision, **fields):
    form.locator(f"[name=decision][value={decision}]").check()
    for name, value in fields.items():
        field = form.locator(f"[name={name}]")
        field.select_option(value) if name == "reason" else field.fill(value)


def save(form, folder):
    """Presses the button, and moves the download into the folder."""
    with form.page.expect_download() as download:
        form.get_by_role("button", name="Save verdict file").click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def lacks(form):
    return form.evaluate("f => [...f.querySelectorAll(':is(input, textarea):invalid')].map(e => e.name)")


def test_a_verdict_saved_from_the_form_is_promoted_and_the_next_load_says_so(office, page, tmp_path):
    office.project()
    opened = page()
    form, proposal = opened.locator("form"), office.proposal()
    fill(form, "approved", expert="Åse Ødegård", rationale='Checked "twice".\nÆ', saving="90000.5")
    saved = save(form, tmp_path)
    assert saved.name in form.inner_text()
    assert f"{office.root}/inbox/" in form.inner_text()
    verdict = read_verdict(saved.read_bytes())
    assert (verdict.saving, verdict.rationale) == (90000.5, 'Checked "twice".\nÆ')
    template = json.loads((office.root / f"outbox/road/verdict-templates/{proposal['id']}.json").read_text())
    assert (verdict.proposal, verdict.figures) == (proposal["id"], template["figures"])

    opened.reload()
    assert "still has to reach the inbox" in form.inner_text()
    assert form.locator("[name=expert]").input_value() == "Åse Ødegård"

    saved.rename(office.root / "inbox" / saved.name)
    office.run()
    assert (office.word(saved.name), office.promoted()) == ("promoted", [proposal["id"]])
    opened.reload()
    assert "Receipt: promoted" in opened.locator("main > .note").first.inner_text()
    assert "still has to reach the inbox" not in opened.locator("body").inner_text()

    fill(form, "realised")
    assert lacks(form) == ["saving"]
    fill(form, "realised", saving="81000")
    save(form, office.root / "inbox")
    office.run()
    assert office.proposal()["realised_saving"] == 81000


def test_each_decision_saves_its_own_fields_and_a_decided_proposal_can_be_judged_again(office, page):
    office.project()
    opened = page()
    form = opened.locator("form")
    fill(form, "approved", expert="lead", saving="999999999")
    steps = [
        ("rejected", {"reason": "too_risky"}),
        ("deferred", {"until": "2999-01-31"}),
        ("revise", {"rationale": "Use the survey."}),
    ]
    for decision, fields in steps:
        if opened.get_by_text("Judge it again").count():
            opened.get_by_text("Judge it again").click()
        fill(form, decision, **fields)
        said = json.loads(save(form, office.root / "inbox").read_text())
        assert said.keys() - {"proposal", "figures", "decision", "expert", "at"} == fields.keys()
        office.run()
        assert office.proposal()["state"] == decision
        opened.reload()
        assert "Receipt: recorded" in opened.locator("article").inner_text()
    assert len(list((office.root / "inbox").glob("*.json"))) == len(steps)


def test_the_form_asks_for_what_the_gate_will_need(office, page):
    office.settings(
        experts=[{"name": "lead", "account": "nobody", "roles": ["security"]}],
        policy={"two_experts_above": 5000},
    )
    office.project(costs=GUARDED, less=measure(line="1"))
    form = page().locator("form")
    fill(form, "approved", rationale="  ", saving="30001")
    assert lacks(form) == ["saving", "rationale", "expert"]
    assert "each role has approved: security" in form.inner_text()
    assert "a second expert" in form.inner_text()
    fill(form, "approved", rationale="Seen on site.", saving="30.000", expert="lead")
    assert lacks(form) == ["saving"]
    fill(form, "approved", saving="30000")
    assert lacks(form) == []
    fill(form, "rejected", rationale="")
    assert lacks(form) == []


def test_a_blocked_proposal_offers_no_approval(examples, visit):
    blocked = next(p for p in examples.proposals("portal-programme") if p["gate"] == "block")
    card = visit(examples.root / "outbox/portal-programme/packet.html").locator(f"[id='{blocked['id']}']")
    assert card.get_by_role("radio").evaluate_all("all => all.map(e => e.value)") == [
        "rejected",
        "revise",
        "deferred",
    ]


def test_a_stale_approval_shows_its_receipt_on_the_next_load(office, page, tmp_path):
    office.project()
    opened = page()
    fill(opened.locator("form"), "approved", expert="lead")
    saved = save(opened.locator("form"), tmp_path)
    office.write("bundles/road/costs.csv", COSTS.replace("215,924500", "200,860000"))
    saved.rename(office.root / "inbox" / saved.name)
    office.run()
    opened.reload()
    assert (
        "A verdict had no effect: stale. Its cost lines have changed" in opened.locator("main").inner_text()
    )


def test_the_keyboard_alone_leads_from_the_list_to_a_saved_verdict(office, page):
    office.project()
    opened = page()

    def tab_to(selector):
        for _ in range(20):
            opened.keyboard.press("Tab")
            if opened.locator(f"{selector}:focus-visible").count():
                return
        raise AssertionError(f"{selector} cannot be reached")

    tab_to("#proposals a")
    opened.keyboard.press("Enter")
    tab_to("[name=decision]")
    opened.keyboard.press("Space")
    tab_to("[name=expert]")
    opened.keyboard.type("lead")
    with opened.expect_download() as download:
        opened.keyboard.press("Enter")
    assert read_verdict(download.value.path().read_bytes()).decision == "approved"


def test_hostile_text_stays_text_in_the_packet_and_the_overview(office, visit):
    def hostile(name):
        closers = "</title></textarea></noscript></script></svg>"
        return f"\"'>{closers}<img src=x onerror=alert(1)><script>alert('{name}')</script>{{{{7*7}}}}"

    name, line = 'javascript:alert(1) #?%"<i>', "<u>Stone</u> & <script>alert(2)</script>"
    spread = {"low": 0.05, "likely": 0.1, "high": 0.2}
    office.project(
        name,
        COSTS.replace("Stone", line),
        project=note("project", title=hostile("project")),
        less=measure(hostile("title"), reduction=spread, description=hostile("description")),
        other=measure(hostile("other"), line="03.1"),
    )
    office.run()
    judged = office.proposal(hostile("other"), name)
    office.judge(judged, "rejected", expert=hostile("expert"), rationale=hostile("rationale"))

    opened = visit(office.root / "outbox/index.html")
    assert hostile("title") in opened.locator("#opportunities").inner_text()
    assert (opened.locator("img").count(), opened.locator("script").count()) == (0, 1)
    opened.locator("#projects").get_by_role("link", name=hostile("project")).click()
    opened.wait_for_selector("article")
    text = opened.locator("body").inner_text()
    assert all(hostile(part) in text for part in ("project", "title", "description", "expert", "rationale"))
    assert "<u>Stone</u>" in opened.locator("svg.chart").nth(1).text_content()
    assert opened.title().startswith(hostile("project"))
    assert (opened.locator("img, u").count(), opened.locator("script").count()) == (0, 1)

    form = opened.locator("form").first
    fill(form, "approved", expert=hostile("typed"))
    save(form, office.root / "inbox")
    opened.reload()
    assert form.locator("[name=expert]").input_value() == hostile("typed")
    assert opened.locator("img").count() == 0


@pytest.fixture
def dear(office):
    """A project in NOK, whose ceiling of 2,773,500.60 would be rounded up."""
    costs = HEADER + "05.2,Stone,1,m3,9245002,9245002\n"
    office.project(costs=costs, project=note("project", currency="NOK"), less=measure())


def type_amount(form, text):
    """Key by key. Returns what the form shows back."""
    form.locator("[name=saving]").select_text()
    form.page.keyboard.type(text)
    return form.locator("output").inner_text().replace("\xa0", " ")


@pytest.mark.parametrize(("text", "meant"), AMOUNTS.items())
def test_the_daemon_reads_a_quoted_saving(text, meant):
    def read():
        said = {"proposal": "p", "decision": "realised", "expert": "lead", "saving": text}
        [entry] = read_verdicts(json.dumps(said).encode())
        entry.check_currency("NOK")
        return entry.verdict.saving

    if isinstance(meant, str):
        with pytest.raises(InputError, match=meant):
            read()
    else:
        assert read() == meant


def test_the_form_reads_amounts_as_the_daemon_does(office, dear, page):
    office.run()
    assert office.judge(office.proposal(), saving="kr 1.200,50") == "promoted"
    assert office.proposal()["approved_saving"] == 1200.5
    enter = """(field, texts) => texts.map((text) => {
        field.value = text;
        field.dispatchEvent(new Event("input", { bubbles: true }));
        return [field.validity.valid, field.nextElementSibling.value];
    })"""
    shown = page().locator("[name=saving]").evaluate(enter, list(AMOUNTS))
    for (text, meant), (valid, said) in zip(AMOUNTS.items(), shown, strict=True):
        if isinstance(meant, str):
            assert (valid, meant in said) == (False, True), text
        else:
            assert (valid, float("".join(said.split()[2:-1]))) == (True, meant), text


@pytest.mark.parametrize("locale", ["en-US", "nb-NO", "de-DE"])
def test_a_typed_amount_is_shown_back_and_saved_whatever_the_browsers_language(dear, page, tmp_path, locale):
    form = page(locale=locale).locator("form")
    fill(form, "approved", expert="lead")
    assert EITHER in type_amount(form, "1.200")
    assert lacks(form) == ["saving"]
    for text in ("1.200.000", "1.2M"):
        assert type_amount(form, text) == "Read as 1 200 000 NOK"
    assert type_amount(form, "120k") == "Read as 120 000 NOK"
    for text in ("1,200.50", "1 200,50", "1.200,50"):
        assert type_amount(form, text) == "Read as 1 200.50 NOK"
    form.locator("[name=saving]").hover()
    form.page.mouse.wheel(0, 120)
    assert json.loads(save(form, tmp_path).read_text())["saving"] == 1200.5


def test_the_shown_limit_is_accepted_and_an_approved_figure_can_be_corrected(office, dear, page):
    opened = page()
    form = opened.locator("form")
    assert office.proposal()["ceiling"] == 2_773_500.6
    fill(form, "approved", expert="lead")
    assert "above the limit" in type_amount(form, "2773501")
    type_amount(form, form.get_by_text("optional, up to").inner_text().partition("up to ")[2])
    for figure, correction in ((2_773_500, "1.2M"), (1_200_000, "2M"), (2_000_000, ""), (None, "")):
        saved = save(form, office.root / "inbox")
        office.run()
        assert (office.word(saved.name), office.proposal().get("approved_saving")) == ("promoted", figure)
        opened.reload()
        form.get_by_label("Approve again").check()
        type_amount(form, correction)


def test_a_double_click_saves_one_file_and_a_change_saves_another(dear, page):
    opened, files = page(), []
    opened.on("download", lambda download: files.append(download.suggested_filename))
    form = opened.locator("form")
    fill(form, "approved", expert="lead")
    form.get_by_role("button", name="Save verdict file").dblclick()
    form.locator("[name=expert]").press("Enter")
    fill(form, "rejected")
    with opened.expect_download(lambda download: "rejected" in download.suggested_filename):
        form.get_by_role("button", name="Save verdict file").click()
    with opened.expect_download():
        form.get_by_role("link", name="Download it again").click()
    assert [file.split(".")[1] for file in files] == ["approved", "rejected", "rejected"]
    assert files[1] == files[2]


def test_a_measured_outcome_does_not_slip_into_an_approval(examples, visit):
    form = (
        visit(examples.root / "outbox/fv42-road/packet.html").locator("form", has_text="Approve again").first
    )
    field = form.locator("[name=saving]")
    field.evaluate("field => field.setAttribute('value', '950.00')")
    for decision, shown in (("approved", ""), ("realised", "950.00")):
        fill(form, decision)
        assert field.input_value() == shown
    fill(form, "realised", saving="800")
    fill(form, "approved")
    assert field.input_value() == "800"
