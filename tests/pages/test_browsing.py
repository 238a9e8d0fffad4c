"""How the pages behave in a real browser: on a phone, in the dark, on paper, and when they are long."""

import pytest

from harness.pages import overview_with, packet_with
from harness.sitting import save
from savefold_daemon.publish.html import AT_ONCE
from savefold_daemon.publish.overview import index_page
from savefold_daemon.publish.packets import views

PAGES = ["index.html", *(f"{name}/packet.html" for name in ("fv42-road", "portal-programme", "two-quotes"))]
PHONE = {"width": 360, "height": 740}
SERIOUS_FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => [id, nodes[0].html])"""


@pytest.mark.parametrize("path", PAGES)
def test_a_page_fits_a_desk_and_a_dark_phone_and_has_no_serious_accessibility_fault(examples, visit, path):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(examples.root / "outbox" / path)
    page.evaluate(Axe().axe_script)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.evaluate("document.querySelector('[name=decision]')?.click()")
    for scheme, window in (("light", page.viewport_size), ("dark", PHONE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(window)
        assert page.evaluate("document.documentElement.scrollWidth") <= window["width"]
        assert page.evaluate(SERIOUS_FAULTS) == [], scheme
        red = int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
        assert (red < 100) == (scheme == "dark")


def test_a_packet_loads_nothing_and_reads_without_scripts(examples, visit):
    page, asked = visit("about:blank", java_script_enabled=False), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((examples.root / "outbox/portal-programme/packet.html").as_uri())
    assert asked == [page.url]
    assert page.locator(".formula").first.is_visible()
    assert "verdict-templates/" in page.locator("main").inner_text()
    assert not page.locator("form").first.is_visible()


def test_the_overview_leads_to_a_past_run_and_its_trace(examples, visit):
    page = visit(examples.root / "outbox/index.html")
    page.locator("#projects tr", has_text="fv42-road").get_by_role("link").last.click()
    first = examples.runs("fv42-road")[0]
    run = page.locator("#runs details", has_text=first)
    run.locator("summary").click()
    assert "18 cost lines" in run.inner_text()
    run.get_by_role("link", name="result.json").click()
    page.wait_for_url(f"**/runs/{first}/result.json")


def test_thousands_of_projects_are_sorted_and_filtered_though_few_are_laid_out(visit, tmp_path):
    (tmp_path / "index.html").write_text(index_page(*overview_with(3000)))
    page = visit(tmp_path / "index.html")
    names = page.locator("#projects .name a")
    assert names.count() == AT_ONCE
    page.get_by_role("button", name="Baseline").click()
    assert names.first.inner_text() == "Road number 2999"
    page.get_by_role("button", name="Baseline").click()
    assert names.all_inner_texts()[:3] == ["Road number 0", "Road number 1", "Road number 2"]
    page.get_by_role("button", name="Show more").click()
    assert names.count() == 2 * AT_ONCE
    page.get_by_label("Status").select_option("Has questions")
    page.get_by_label("Find").fill("ROAD-29")
    assert names.all_inner_texts() == ["Road number 2900", "Road number 2950"]
    page.reload()
    assert names.all_inner_texts() == ["Road number 2900", "Road number 2950"]


def test_the_last_of_very_many_proposals_opens_from_the_list_and_can_be_judged(visit, tmp_path):
    packet = packet_with(AT_ONCE + 1)
    (tmp_path / "packet.html").write_text(views(packet)["packet.html"])
    page, last = visit(tmp_path / "packet.html"), packet.proposals[-1]
    assert page.locator(".card form").count() == AT_ONCE
    page.locator("[data-filter=find]").fill(last.title)
    page.locator(f"#proposals a[href='#{last.id}']").click()
    card = page.locator(f"[id='{last.id}']")
    card.locator(".case").wait_for()
    card.locator("[value=approved]").check()
    assert last.id in save(page, tmp_path).read_text()
