"""From opening a packet on disk to its promotions, in a real browser."""

import json
import re
from pathlib import Path

import pytest

from harness.office import COSTS, HEADER, measure, note
from harness.pages import packet_with
from harness.sitting import draft, form_of, press_save, save, text
from savefold_daemon.publish import html
from savefold_daemon.publish.packets import views

GUARDED = HEADER + "1,Safety barriers,100,m,1000,100000\n"
CHEAPER = COSTS.replace("215,924500", "200,860000")
TWO = {"stone": measure(), "gravel": measure("Less gravel", "03.1")}


@pytest.fixture
def packet(office, visit):
    def packet(**options):
        office.run()
        return visit(office.root / "outbox/road/packet.html", **options)

    return packet


def deliver(office, page):
    """Saves into the inbox, lets the daemon judge, and reloads. Returns the receipt's first word."""
    file = save(page, office.root / "inbox")
    office.run()
    page.reload()
    return office.word(file.name)


def test_a_whole_packet_is_saved_as_one_file_and_gets_one_summary_of_receipts(office, packet, tmp_path):
    office.project(**TWO)
    page, files = packet(), []
    page.on("download", lambda download: files.append(download))
    sitting, cards = page.locator("#sitting"), page.locator(".card h3").all_inner_texts()
    assert not sitting.is_visible()
    draft(page, "approved", 1, rationale='Checked "twice".\nÆ', saving="90000,5")
    draft(page, "rejected", 2, reason="too_risky")
    page.reload()
    assert form_of(page).get_by_label("Rationale").input_value() == 'Checked "twice".\nÆ'
    assert "1. Less stone Approve at 90 000.50" in text(sitting)
    assert "2. Less gravel Reject: too risky" in text(sitting)

    page.get_by_label("Your name").fill("Åse Ødegård")
    with page.expect_download():
        page.get_by_role("button", name="Save verdicts").dblclick()
    assert f"{files[0].suggested_filename} from your downloads into {office.root}/inbox/" in text(sitting)
    page.reload()
    assert "2 saved verdicts without a receipt" in text(page.locator("#progress"))
    [file] = files
    first, second = json.loads(file.path().read_text())
    template = json.loads(
        (office.root / f"outbox/road/verdict-templates/{first['proposal']}.json").read_text()
    )
    assert (first["saving"], first["expert"], first["figures"]) == (
        90000.5,
        "Åse Ødegård",
        template["figures"],
    )
    assert second.keys() == {"proposal", "title", "figures", "decision", "reason", "expert", "at"}

    file.save_as(office.root / "inbox" / file.suggested_filename)
    office.run()
    page.reload()
    assert text(page.locator("#progress")) == "Receipts: 1 recorded, 1 promoted."
    page.set_viewport_size({"width": 390, "height": 300})
    page.locator("footer.wrap").scroll_into_view_if_needed()
    assert page.locator("#progress").bounding_box()["y"] >= 0
    page.locator("#progress").click()
    assert page.evaluate("scrollY") == 0
    assert not sitting.is_visible()
    assert page.locator(".card h3").all_inner_texts() == cards
    assert ["Approved" in text(card) for card in page.locator(".card > header").all()] == [True, False]
    page.reload()
    assert not page.locator("#progress").is_visible()


def test_a_draft_says_what_changed_under_it_and_waits_for_a_second_look(office, packet):
    office.project(**TWO)
    page = packet()
    form, sitting = draft(page, "approved", 1, rationale="Seen."), page.locator("#sitting")
    draft(page, "revise", 2, rationale="Use the survey.")
    office.write("bundles/road/costs.csv", CHEAPER)
    gravel = (office.root / "bundles/road/gravel.md").rename(office.root / "gravel.md")
    office.run()
    page.reload()
    assert re.search("was 92,450 .*, is now 86,000", text(form))
    assert "Use the survey. This proposal is not on offer now" in text(sitting)
    form.get_by_label("Rationale").fill("Seen again.")
    press_save(page)
    assert "1 not ready" in text(page.locator("#progress"))
    form.get_by_role("button", name="Keep my verdict").click()
    assert (deliver(office, page), office.promoted()) == ("promoted", [office.proposal()["id"]])

    gravel.rename(office.root / "bundles/road/gravel.md")
    (office.root / "bundles/road").rename(office.root / "bundles/street")
    office.run()
    page.goto(page.url.replace("/road/", "/street/"))
    assert text(page.locator("#progress")) == "1 draft to review and save."
    assert form_of(page, 2).get_by_label("Rationale").input_value() == "Use the survey."


def test_a_stale_verdict_is_a_draft_again_and_nothing_tells_of_it_once_it_is_settled(office, packet):
    office.project()
    page = packet()
    form = draft(page, "approved", rationale="Seen.")
    office.write("bundles/road/costs.csv", CHEAPER)
    assert deliver(office, page) == "stale"
    assert "Receipts: 1 stale." in text(page.locator("#progress"))
    assert "Its cost lines have changed" in text(page.locator(".card"))
    form.get_by_role("button", name="Keep my verdict").click()
    assert deliver(office, page) == "promoted"
    assert "stale" not in text(page.locator("main"))


def test_any_decision_can_be_corrected(office, packet):
    office.project()
    page = packet()
    for decision, fields, figures in (
        ("deferred", {"until": "2999-01-31"}, (None, None)),
        ("rejected", {}, (None, None)),
        ("approved", {"saving": "90k"}, (90_000, None)),
        ("approved", {"saving": "95k"}, (95_000, None)),
        ("realised", {"saving": "81k"}, (95_000, 81_000)),
        ("realised", {"saving": "-8k"}, (95_000, -8_000)),
        ("revise", {"rationale": "Use the survey."}, (None, None)),
    ):
        draft(page, decision, **fields)
        deliver(office, page)
        now = office.proposal()
        assert (now["state"], now["approved_saving"], now["realised_saving"]) == (decision, *figures)


def test_the_form_asks_for_what_the_gate_will_need(office, packet):
    office.settings(
        experts=[{"name": "lead", "account": "nobody", "roles": ["security"]}],
        policy={"two_experts_above": 5000},
    )
    office.project(costs=GUARDED, less=measure(line="1"))
    page = packet()
    told = text(draft(page, "approved", rationale="  "))
    assert all(words in told for words in ("Give a rationale", "has approved: security", "a second expert"))
    assert "above the limit" in text(draft(page, "approved", rationale="Seen on site.", saving="30001"))
    assert "after today" in text(draft(page, "deferred", until="2020-01-01"))
    assert "what to change" in text(draft(page, "revise", rationale=""))
    draft(page, "approved", rationale="Seen on site.", saving="30000")
    assert text(page.locator("#progress")) == "1 draft to review and save."
    form_of(page).get_by_role("button", name="Discard draft").click()
    assert (page.locator("#sitting").is_visible(), page.locator(":checked[name=decision]").count()) == (
        False,
        0,
    )


def test_neither_a_blocked_proposal_nor_two_alternatives_can_be_approved(examples, visit):
    proposals = examples.proposals("portal-programme")
    page = visit(examples.root / "outbox/portal-programme/packet.html")
    blocked = form_of(page, next(p["number"] for p in proposals if p["gate"] == "block"))
    assert blocked.locator("fieldset label").all_inner_texts() == ["Reject", "Revise", "Defer"]
    one, other = (p for p in examples.packet("portal-programme")["proposals"] if p["alternatives"])
    first = draft(page, "approved", one["number"])
    draft(page, "approved", other["number"])
    assert f"You also approve its alternative, no. {other['number']}" in text(first)


def test_an_approved_alternative_must_be_rejected_in_the_same_sitting(office, packet):
    office.project(less=measure(excludes=["Other stone"]), other=measure("Other stone", reduction=0.05))
    office.run()
    office.drop(office.proposal("Less stone"))
    page = packet()
    form = draft(page, "approved", 2)
    assert "Its alternative, no. 1, is approved" in text(form)
    draft(page, "rejected", 1)
    deliver(office, page)
    assert office.proposal("Other stone")["state"] == "approved"


@pytest.mark.parametrize(("account", "direct"), [(998, False), (1000, True)])
def test_a_service_gets_downloads_as_it_could_not_read_what_the_browser_writes(
    visit, tmp_path, monkeypatch, account, direct
):
    monkeypatch.setattr("os.getuid", lambda: account)
    (tmp_path / "packet.html").write_text(views(packet_with(1))["packet.html"])
    page = visit(tmp_path / "packet.html", user_agent="Mozilla/5.0 (X11; Linux x86_64)")
    assert page.locator("[name=direct]").is_checked() == direct


def test_a_page_is_sent_only_the_scripts_that_it_needs(examples):
    asking, judged = (
        (examples.root / f"outbox/{p}/packet.html").read_text() for p in ("two-quotes", "fv42-road")
    )
    assert [
        [name in page for name in ("mountForms", "function factsNote", "saveFile")]
        for page in (asking, judged)
    ] == [[False, False, True], [True] * 3]


def test_a_measured_outcome_does_not_slip_into_an_approval(examples, visit):
    page = visit(examples.root / "outbox/fv42-road/packet.html")
    [number] = [p["number"] for p in examples.proposals("fv42-road", "realised")]
    page.evaluate("number => { proposals[number].measured = '950' }", number)
    for decision, shown in (("realised", "950"), ("approved", "")):
        assert draft(page, decision, number).locator("[name=saving]").input_value() == shown


def test_the_keyboard_alone_leads_from_a_card_to_a_saved_verdict_where_nothing_can_be_stored(office, packet):
    office.project()
    page = packet()
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused') }")
    page.reload()

    def tab_to(selector):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus-visible").count():
                return
        raise AssertionError(f"{selector} cannot be reached")

    tab_to("[name=decision]")
    page.keyboard.press("Space")
    assert "keeps no drafts" in text(page.locator("#progress"))
    tab_to("[name=expert]")
    page.keyboard.type("lead")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert json.loads(download.value.path().read_text())[0]["decision"] == "approved"


def test_hostile_text_stays_text_in_the_packet_and_the_overview(office, visit):
    def hostile(name):
        closers = "</title></textarea></noscript></script></svg>"
        return f"\"'>{closers}<img src=x onerror=alert(1)><script>alert('{name}')</script>{{{{7*7}}}}"

    name, line = 'javascript:alert(1) #?%"<i>', "<u>Stone</u> & <script>alert(2)</script>"
    spread = {"low": 0.05, "likely": 0.1, "high": 0.2}
    close_call = {"low": 50_000, "likely": 90_000, "high": 150_000}
    office.project(
        name,
        COSTS.replace("Stone", line),
        project=note("project", title=hostile("project")),
        less=measure(
            hostile("title"),
            reduction=spread,
            description=hostile("description"),
            implementation_cost=close_call,
        ),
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

    draft(opened, "approved", office.proposal(hostile("title"), name)["number"], rationale=hostile("why"))
    save(opened, office.root / "inbox", hostile("typed"))
    opened.reload()
    assert all(hostile(part) in opened.locator("#sitting").inner_text() for part in ("title", "why"))
    assert opened.locator("[name=expert]").input_value() == hostile("typed")
    assert opened.locator("img").count() == 0


def test_no_script_nests_template_literals_since_the_minifier_would_change_their_text():
    scripts = (Path(html.__file__).parent / "templates/pages").glob("*.js")
    nests = {script.name: re.findall(r"\$\{[^}]*`", script.read_text()) for script in scripts}
    assert nests == {name: [] for name in (*nests, "sitting.js")}


# No test can answer the browser's dialog. The folders are real ones all the same, in the browser's own store.
PUT = """async ([path, content]) => {
    const parts = path.split("/"), name = parts.pop();
    let folder = await navigator.storage.getDirectory();
    for (const part of parts) folder = await folder.getDirectoryHandle(part, { create: true });
    const stream = await (await folder.getFileHandle(name, { create: true })).createWritable();
    await stream.write(content);
    await stream.close();
}"""
CHOOSE = """(name) => {
    showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle(name);
}"""
INBOX = """async (name) => {
    const top = await (await navigator.storage.getDirectory()).getDirectoryHandle(name), found = {};
    for await (const file of (await top.getDirectoryHandle("inbox")).values()) {
        if (file.name.endsWith(".json")) found[file.name] = await (await file.getFile()).text();
    }
    return found;
}"""


def test_a_save_goes_straight_into_this_workspaces_inbox_and_the_folder_is_remembered(
    office, visit, tmp_path
):
    office.project(**TWO)
    office.run()
    page = visit("about:blank")
    page.route("**/*", lambda route: route.fulfill(path=office.root / "outbox/road/packet.html"))
    page.goto("http://localhost/road/packet.html")
    sitting = page.locator("#sitting")

    def publish():
        record = f"outbox/road/runs/{office.runs()[-1]}/result.json"
        for name, result in (("ours", (office.root / record).read_text()), ("theirs", '{"at": "2020"}')):
            page.evaluate(PUT, [f"{name}/{record}", result])
            page.evaluate(PUT, [f"{name}/inbox/.keep", ""])

    publish()
    draft(page, "approved", 1)
    draft(page, "rejected", 2)
    page.get_by_label("Straight into the inbox").check()
    page.evaluate(CHOOSE, "theirs")
    save(page, tmp_path)
    assert ("“theirs” is not the folder" in text(sitting), page.evaluate(INBOX, "theirs")) == (True, {})

    page.get_by_role("button", name="Make them drafts again").click()
    page.evaluate(CHOOSE, "ours")
    page.get_by_role("button", name="Save verdicts").dblclick()
    sitting.get_by_text("in inbox/").wait_for()
    [(name, content)] = page.evaluate(INBOX, "ours").items()
    office.settings(experts=[{"name": "someone else", "account": "nobody"}])
    office.write(f"inbox/{name}", content)
    office.run()
    publish()
    page.evaluate(PUT, [f"ours/inbox/{name}.receipt.txt", office.receipt(name)])
    page.get_by_text("Receipts: 2 refused.").wait_for()
    assert "listed" in text(sitting)

    press_save(page, "someone else")
    sitting.get_by_text("Reload this page once").wait_for()
    assert len(page.evaluate(INBOX, "ours")) == 2
    page.get_by_role("button", name="Make them drafts again").click()
    page.get_by_label("Straight into the inbox").uncheck()
    assert len(json.loads(save(page, tmp_path).read_text())) == 2
