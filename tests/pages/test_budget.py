"""The plan on the overview, against `savefold plan`."""

import random
import re
import shlex

import pytest

from harness.office import Office, reported
from savefold.portfolio.plan import options, prepared
from tests.portfolio.planning import random_sketch


def test_a_typed_budget_lists_what_the_printed_command_finds(examples, visit, monkeypatch):
    page = visit(examples.root / "outbox/index.html")
    monkeypatch.chdir(examples.root)
    box = page.locator("[data-plan]", has=page.get_by_label("Budget in EUR"))

    def agrees():
        code, best = reported(*shlex.split(box.locator("code").inner_text())[1:])
        links = box.locator(".bought a").evaluate_all("all => all.map(link => link.getAttribute('href'))")
        assert (code, sorted(links)) == (
            0,
            sorted(f"portal-programme/packet.html#{id}" for id in best["selected"]),
        )
        assert f"€{best['net_value']:,.0f}. No plan within this budget" in box.locator("output").inner_text()
        return best

    for typed in ("30000", "30 000", "30.000,00", "€30k", "0,03 M"):
        box.get_by_label("Budget").fill(typed)
        assert "A budget of €30,000 buys" in box.locator("output").inner_text()
    assert agrees()["budget"] == 30_000
    for typed in ("30.000", "30,000", "lots", "-5", "30 kr", "9" * 30):
        box.get_by_label("Budget").fill(typed)
        assert box.locator("output").inner_text().startswith("This budget")
        assert not box.locator(".bought").is_visible()
    for rung in box.locator("tr", has=page.locator("[data-budget]")).all():
        rung.get_by_role("link").click()
        assert f"€{agrees()['net_value']:,.0f}" in rung.inner_text()
    box.locator(".bought a").first.click()
    page.locator(":target").wait_for()


@pytest.mark.parametrize(
    "limits",
    [{}, {"MOST_PLANS": 6}, {"MOST_CLUSTERS": 0}, {"MOST_TRIED": 2}],
    ids=["every best plan", "the cheapest best plans", "the ladder alone", "clusters too large to list"],
)
def test_the_page_has_the_best_plan_or_a_true_bound_on_it(tmp_path, visit, monkeypatch, limits):
    for name, limit in limits.items():
        monkeypatch.setattr(options if name == "MOST_TRIED" else prepared, name, limit)
    chance, office = random.Random(str(limits)), Office(tmp_path)
    sketches = [random_sketch(chance, f"p{n}", 5) for n in range(3)]
    for sketch in sketches:
        for name, content in sketch.files().items():
            office.write(f"bundles/{sketch.name}/{name}", content)
    office.run()
    page = visit(office.root / "outbox/index.html")
    for budget in (0, *(chance.randrange(10**size) / 100 for size in (6, 6, 7, 7, 7, 9))):
        page.get_by_label("Budget").fill(f"{budget:.2f}")
        told = page.inner_text("output")
        rows = page.locator(".bought:visible .name:has(a)").all_text_contents()
        chosen = [[row[:2] for row in rows if sketch.name in row] for sketch in sketches]
        assert all(sketch.allows(names) for sketch, names in zip(sketches, chosen, strict=True))
        assert (
            sum(sketch.cost(names) for sketch, names in zip(sketches, chosen, strict=True)) <= budget + 1e-6
        )
        value = sum(sketch.value(names) for sketch, names in zip(sketches, chosen, strict=True))
        shown, gap = (re.search(rf"{words} €([\d,]+)", told) for words in ("net value of", "up to"))
        assert (int(shown[1].replace(",", "")) if shown else 0) == pytest.approx(value, abs=1)
        best = reported("plan", "--budget", budget, "--root", office.root)[1]["net_value"]
        assert value - 1 <= best <= value + (int(gap[1].replace(",", "")) if gap else 0) + 1
        assert limits or not gap
