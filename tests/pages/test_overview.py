"""The overview in a real browser: what it tells at a glance, and that it keeps a reader's place."""

import json
import re
import time
from contextlib import closing

import pypdfium2

from harness.office import HEADER, command, measure, note, until
from harness.pages import overview_with
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.ledger import summaries
from savefold_daemon.ledger.database import connect
from savefold_daemon.publish.heartbeat import heartbeat
from savefold_daemon.publish.html import AT_ONCE
from savefold_daemon.publish.overview import index_page, write_overview
from savefold_daemon.watch.reconciler import Reconciler

PHONE = {"width": 390, "height": 844}
NOK = note("project", title="Bjørvika kai", currency="NOK")


def overview(office):
    return office.root / "outbox/index.html"


def text(page, selector):
    return " ".join(page.locator(selector).inner_text().split())


def says(page, tone, words):
    page.locator(f"#daemon .pill.{tone}", has_text=f"{words}; figures as of").wait_for()


def test_it_is_green_only_while_the_daemon_gives_signs_of_life(office, visit):
    office.project()
    office.run()
    page, beat = visit(overview(office)), office.root / "outbox/heartbeat.css"
    says(page, "warn", "Stopped")
    workspace, settings = config.load(office.root)
    with (
        closing(connect(workspace.ledger)) as db,
        closing(Reconciler(db, workspace, settings, watching=True)) as daemon,
    ):
        until(lambda: (daemon.step(), "data-watched" in overview(office).read_text())[1])
        daemon.folders.beat()
        page.clock.install()
        page.reload()
        says(page, "good", "Running")
        assert "Not checked" in visit(overview(office), java_script_enabled=False).inner_text("#daemon")
        last = beat.read_text()
        daemon.folders.beat(stopping=True)
    page.clock.fast_forward(3000)
    says(page, "warn", "Stopped")
    assert "Stopped; figures as of" in command("status", "--root", office.root)[1]

    beat.write_text(last)  # As a daemon that is killed leaves it.
    page.clock.fast_forward("01:00")
    page.reload()
    page.get_by_text("has given no sign of life since").wait_for()
    says(page, "warn", "Stopped")
    beat.write_text(heartbeat("troubled", time.time() - 3600))  # From a machine whose clock is behind.
    page.clock.fast_forward(3000)
    says(page, "bad", "Running, with trouble")
    beat.unlink()
    page.clock.fast_forward(3000)
    says(page, "warn", "Stopped or out of reach")


def test_no_old_heartbeat_turns_it_green(visit, tmp_path):
    portfolio, state, *rest = overview_with(1)
    state["health"]["running"] = True
    (tmp_path / "index.html").write_text(index_page(portfolio, state, *rest))
    page, beat, now = visit("about:blank"), tmp_path / "heartbeat.css", time.time()
    page.clock.install()

    def open_at(moment, *saying):
        beat.write_text(heartbeat("running", now))
        page.clock.set_system_time(moment)
        page.goto((tmp_path / "index.html").as_uri())
        says(page, *saying)

    def after(seconds):
        """What it says once it has looked again."""
        page.evaluate("document.querySelector('[data-why]').textContent = '?'")
        page.clock.fast_forward(seconds * 1000)
        page.wait_for_function("document.querySelector('[data-why]').textContent !== '?'")
        return text(page, "[data-state]")

    open_at(now - 300, "warn", "Stopped")
    assert after(300) == "Stopped", "a slow clock has caught up with the last heartbeat"
    open_at(now, "good", "Running")
    beat.write_text(heartbeat("running", now + 15))
    after(300)
    page.get_by_text("has given no sign of life since").wait_for()  # Its tab slept through the last one.
    open_at(now, "good", "Running")
    beat.write_text("")
    assert after(3) == "Stopped or out of reach"
    open_at(now, "good", "Running")
    page.evaluate("document.head.append = () => {}")
    assert after(300) == "Stopped or out of reach", "the share has stalled"


def test_the_first_screen_says_whose_money_has_left_the_totals_or_its_currency(office, visit):
    office.project(project=NOK, less=measure())
    office.run()
    page = visit(overview(office), viewport=PHONE)
    assert text(page, "#left-out") == "Every project is in the totals"
    for file, broken in (("project.md", NOK.replace("title:", "title: [")), ("costs.csv", "\0\1" * 9)):
        office.write(f"bundles/road/{file}", broken)
        office.run()
        page.reload()
        told, question = text(page, "#left-out"), office.packet()["baseline"]["questions"][0]["message"]
        assert "1 project is left out of the totals Bjørvika kai" in told and "1 482 500 kr" in told
        assert question.replace("`", "") in text(page, "#projects .name") and question[:25] in told
        assert page.locator("#left-out a").bounding_box()["y"] < PHONE["height"]
        assert "no stated currency" not in text(page, "main")
    assert "road (1,482,500 NOK)" in command("status", "--root", office.root)[1]
    office.project(project="", less=measure())
    office.run()
    office.write("bundles/road/diary.md", "A later run.")
    office.run()
    page.reload()
    assert "was counted in NOK, and now states no currency" in text(page, "#left-out")


def test_a_project_that_has_not_run_or_is_closed_and_unreadable_is_said_to_be_left_out(office):
    office.project("archive/old")
    office.run()
    office.write("bundles/archive/old/costs.csv", "\0\1" * 9)
    office.project("new", f"{HEADER}05.2,Stone,9,m3,900,8100\n")
    office.run("old")
    written = overview(office).read_text()
    assert "2 projects are left out" in written and "Not run yet: new" in written
    assert office.status()["left_out"][0]["baseline"] == {"once": 1_482_500}


def test_a_run_that_ends_while_the_page_is_written_is_in_all_of_it_or_in_none(office, monkeypatch):
    office.project()
    office.project("later")
    currencies = summaries.currencies

    def meanwhile(db):
        monkeypatch.undo()
        office.run("later")
        return currencies(db)

    office.run("road")
    monkeypatch.setattr(summaries, "currencies", meanwhile)
    workspace, _ = config.load(office.root)
    with closing(connect(workspace.ledger)) as db:
        write_overview(db, workspace, learning=True)
    page = overview(office).read_text()
    assert "Savings across 1 project" in page and "later/packet.html" not in page


def test_each_baseline_says_how_many_projects_it_comes_from(office):
    office.project(project=NOK)
    office.project("office", project=note("project", currency="NOK", recurs="yearly"))
    office.run()
    assert overview(office).read_text().count("From 1 of 2 projects") == 2


def test_what_has_waited_longest_keeps_its_day_through_edits_until_someone_acts(office, visit, monkeypatch):
    office.project("old")
    with monkeypatch.context() as earlier:
        earlier.setattr(Clock, "time", lambda clock: time.time() - 9.5 * 86400)
        office.run()
    office.project("new")
    office.write("bundles/old/less.md", measure(reduction=0.2))
    office.run()
    page = visit(overview(office))
    assert "(9 days) Less stone, in old, waits for a verdict from any expert" in text(page, "#longest")
    assert "2 verdicts in 2 projects" in text(page, "#waiting")
    office.judge(office.proposal(project="old"), "revise")
    page.reload()
    assert "Bundle authors 1 revision" in text(page, "#waiting")
    assert "days" not in text(page, "#waiting")


def test_a_deferral_that_was_cut_short_does_not_keep_a_wait_young(office, monkeypatch):
    office.project()
    with monkeypatch.context() as earlier:
        earlier.setattr(Clock, "time", lambda clock: time.time() - 9.5 * 86400)
        office.run()
        office.drop(office.proposal(), "deferred", until="2999-01-01")
        office.judge(office.proposal(), "revise")
    [before] = office.status()["waiting"]
    office.write("bundles/road/diary.md", "A later run.")
    office.run()
    assert office.status()["waiting"][0]["since"][:13] == before["since"][:13]


def test_an_alternative_that_an_approval_has_overtaken_leaves_the_lists(office, visit):
    large = measure("Large", reduction=0.2, excludes=["small"])
    office.project(small=measure("Small"), large=large, other=measure("Other", "03.1"))
    office.run()
    office.judge(office.proposal("Small"))
    page = visit(overview(office))
    assert page.locator("#opportunities a").all_inner_texts() == ["Other"]
    assert "Any expert 1 verdict" in text(page, "#waiting") and "Large " not in text(page, "main")
    assert office.status()["waiting_for"] == {"any expert": 1}
    page.get_by_label("Budget").fill("0")
    assert "Only if its approved alternative, “Small”, is rejected first" in text(page, ".bought")


def test_all_chances_come_from_the_same_verdicts_whenever_each_project_ran(office, visit):
    for name, cost in (("a", 90_000), ("b", 80_000)):
        office.project(name, f"{HEADER}05.2,Stone,1,m3,{cost},{cost}\n", less=measure(kind="thinner"))
    lines = "".join(f"L{n},Item {n},1,m3,{9000 + n},{9000 + n}\n" for n in range(5))
    office.project(
        "judged", HEADER + lines, **{f"m{n}": measure(f"m{n}", f"L{n}", kind="thinner") for n in range(5)}
    )
    office.run()
    page = visit(overview(office))
    assert "%" not in text(page, "#opportunities")
    for proposal in office.proposals("judged"):
        office.drop(proposal)
    office.run()
    page.reload()
    before = text(page, "#opportunities")
    office.write("bundles/b/diary.md", "A note.")
    assert office.run() == ["b"]
    page.reload()
    assert text(page, "#opportunities") == before
    first, second = json.loads((office.root / "outbox/portfolio.json").read_bytes())["currencies"][0][
        "opportunities"
    ]
    assert (first["project"], second["acceptance"]) == ("a", office.proposal(project="b")["acceptance"])
    assert (
        f"{first['acceptance']:.0%}" in before
        and first["acceptance"] > office.proposal(project="a")["acceptance"]
    )


def test_blocked_proposals_refused_files_and_the_years_of_a_net_value_are_named(examples, visit):
    page = visit(overview(examples))
    [blocked] = [p for p in examples.proposals("portal-programme") if p["gate"] == "block"]
    assert page.locator("#blocked a").get_attribute("href") == f"portal-programme/packet.html#{blocked['id']}"
    assert blocked["gate_reasons"][0] in text(page, "#blocked")
    receipts = (examples.root / "inbox").glob("*.receipt.txt")
    refused = [r.name.removesuffix(".receipt.txt") for r in receipts if r.read_text().startswith("refused")]
    assert refused and re.findall(r"verdict-\d+\.json", text(page, "#health")) == sorted(refused)
    assert re.search(
        r"a year .* over \d+ years",
        page.locator("#opportunities tbody tr").last.text_content().replace("over", " over"),
    )


def test_a_refused_file_is_on_the_page_for_as_long_as_it_is_in_the_inbox(office):
    office.run()
    file = office.write("inbox/typo.json", "{nope")
    office.run()
    assert "typo.json" in overview(office).read_text()
    file.unlink()
    office.run()
    assert "typo.json" not in overview(office).read_text()


def test_a_reader_comes_back_to_the_same_place_by_any_way(examples, visit):
    page = visit(overview(examples))
    page.get_by_label("Budget in EUR").fill("30k")
    page.locator("#opportunities summary").first.click()
    page.get_by_role("button", name="Baseline").click()
    page.get_by_label("Status").select_option("Complete")
    page.get_by_label("Find").press_sequentially("synth")

    def place():
        fields = "[...document.querySelectorAll('input,select')].map(field => field.value)"
        return page.evaluate(f"[scrollY, {fields}]"), page.inner_text("main")

    page.reload()
    page.keyboard.type("etic")
    assert page.get_by_label("Find").input_value() == "synthetic"
    left = place()
    assert left[0][0] > 1000 and "buys 2 proposals" in left[1]
    for come_back in (page.go_back, page.get_by_role("link", name="Portfolio").click):
        page.locator("#projects .name a").first.click()
        page.wait_for_url("**/packet.html")
        come_back()
        page.wait_for_url("**/index.html")
        assert place() == left


def test_no_filter_outlives_its_control_or_hides_rows_without_a_way_to_clear_it(office, visit):
    office.project(project=NOK, less=measure())
    office.project("plain")
    office.write("bundles/empty/note.md", "No costs yet.")
    office.run()
    page = visit(overview(office))
    names = page.locator("#projects .name a")
    for typed in ("bjorvika", "BJOERVIKA kai", "bjørv"):
        page.get_by_label("Find").fill(typed)
        assert names.all_inner_texts() == ["Bjørvika kai"]
    page.get_by_label("Currency").select_option("Not stated")
    assert "Showing 0 of 3" in text(page, "#projects")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Currency").select_option("Not stated")
    assert names.all_inner_texts() == ["empty", "plain"]
    page.get_by_label("Status").select_option("Has questions")
    office.project("empty", f"{HEADER}05.2,Stone,9,m3,900,8100\n")
    office.judge(office.proposal())
    office.judge(office.proposal(), "realised", saving=900)
    page.reload()
    assert sorted(names.all_inner_texts()) == ["empty", "plain"]
    assert page.locator("#outcomes .name a").all_inner_texts() == ["Less stone"]


def test_on_a_phone_every_figure_is_whole_in_view_and_named(examples, visit):
    page = visit(overview(examples), viewport=PHONE)
    page.get_by_label("Budget in NOK").fill("1M")
    cut = """[...document.querySelectorAll('td, dd')].filter(cell =>
        cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
    ).map(cell => cell.textContent)"""
    assert page.evaluate(cut) == []
    realised = page.locator("#projects tr", has_text="fv42-road").locator("td").nth(4)
    assert realised.inner_text().split() == ["900", "kr"]
    assert realised.evaluate("cell => getComputedStyle(cell, ':before').content") == '"Realised"'


def test_on_paper_every_row_is_there_under_its_headings(visit, tmp_path):
    (tmp_path / "index.html").write_text(index_page(*overview_with(AT_ONCE + 5)))
    page = visit(tmp_path / "index.html")

    def sheets():
        paper = pypdfium2.PdfDocument(page.pdf(format="A4"))
        return [sheet.get_textpage().get_text_range() for sheet in paper]

    listing = [sheet for sheet in sheets() if "Road number" in sheet]
    assert "".join(listing).count("Road number") == AT_ONCE + 5
    assert all("Baseline" in sheet for sheet in listing)
    page.get_by_label("Find").fill("road-204")
    assert f"Showing 1 of {AT_ONCE + 5}, for: road-204" in sheets()[0]
