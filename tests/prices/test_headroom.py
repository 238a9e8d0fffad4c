"""A price check on an estimate is headroom. On a quote or a running cost it is a saving."""

import json
import re

import pytest
from python_calamine import CalamineWorkbook

from harness.office import Office, command, measure, note
from savefold import analyse
from savefold.decide.proposal import Proposal
from tests.prices.histories import FILE, agreed, line, table


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path)
    office.write(FILE, table(agreed()))
    office.write("bundles/road/costs.csv", table([line()]))
    office.run()
    return office


def totals(office):
    group = json.loads((office.root / "outbox/portfolio.json").read_bytes())["currencies"][0]
    return office.packet()["totals"], group


def test_it_is_in_no_total_but_headroom_whether_open_approved_or_realised(office):
    (check,) = office.proposals()
    for verdict, amount in (
        ((), check["saving"]["p50"]),
        (("approved", 9000), 9000),
        (("realised", 7000), 7000),
    ):
        if verdict:
            assert office.judge(check, verdict[0], saving=verdict[1]) in ("promoted", "recorded")
        for each in totals(office):
            assert each["headroom"]["once"]["p50"] == pytest.approx(amount, rel=0.001)
            assert not any(each[name] for name in ("proposed", "approved", "realised", "generic", "combined"))
        group = totals(office)[1]
        assert not (office.packet()["combined_saving"] or group["opportunities"] or group["track_record"])
        assert not any(rung["proposals"] for rung in group["ladder"])
        assert check["id"] not in command("plan", "--budget", 1000, "--json", "--root", office.root)[1]


def test_nothing_calls_it_a_saving(office):
    (check,) = office.proposals()
    pages = [(office.root / "outbox/road" / name).read_text() for name in ("packet.md", "packet.html")]
    assert all("Likely headroom" in page and "likely saving" not in page.lower() for page in pages)
    file = office.drop(check)
    office.run()
    promoted = (office.root / f"bundles/road/verdicts/{check['id']}.md").read_text()
    for text in (office.receipt(file), promoted):
        assert "headroom" in text and not re.search(r"(?<!savefold-)saving", text)
    summary = CalamineWorkbook.from_path(office.root / "outbox/portfolio.xlsx").get_sheet_by_name(
        "Summary", load_merged_cells=False
    )
    likely = {row[2]: row[4] for row in summary.to_python()}
    assert likely["All savings together"] == 0 < likely["Headroom in estimates, not a saving"]


def test_validate_calls_it_headroom(office):
    office.write("m.md", measure(line="L0005", lever="price", reduction=0.1, kind="price-above-reference"))
    assert "Headroom, once" in command("validate", office.root / "bundles/road", office.root / "m.md")[1]


def test_a_lesson_does_not_call_its_outcome_saved(office):
    (check,) = office.proposals()
    office.judge(check)
    office.judge(check, "realised", saving=7000)
    office.write("bundles/next/costs.csv", table([line()]))
    office.run()
    lessons = str(office.packet("next")["lessons"])
    assert "outcome 7,000" in lessons and "saved" not in lessons


def test_it_takes_nothing_from_a_saving_on_its_line_and_ranks_after_it(office):
    office.write("bundles/road/less.md", measure(line="L0005", reduction=0.01))
    office.run()
    saving, check = office.proposals()
    office.judge(check)
    assert saving["title"] == "Less stone"
    assert totals(office)[0]["proposed"]["once"]["p50"] == pytest.approx(saving["saving"]["p50"])


def test_an_approval_stays_headroom_when_the_contract_is_let(office):
    office.judge(office.proposals()[0])
    office.write("bundles/road/project.md", note("project", stage="contracted"))
    office.run()
    assert all(each["headroom"] and not each["approved"] for each in totals(office))


def test_a_check_that_is_approved_after_the_estimate_became_a_quote_is_a_saving(office):
    (check,) = office.proposals()
    office.write("bundles/road/project.md", note("project", stage="quoted"))
    assert office.judge(check) == "promoted"
    assert all(each["approved"] and not each["headroom"] for each in totals(office))


@pytest.mark.parametrize(
    "about",
    [
        note("project", stage="quoted"),
        note("project", stage="operating"),
        note("costs", file="costs.csv", recurs="yearly"),
    ],
)
def test_on_a_quote_or_a_running_cost_it_is_a_saving(about):
    packet = analyse(
        {"costs.csv": table([line()]), "project.md": about.encode()}, prices={"p.csv": table(agreed())}
    )
    assert packet.combined_saving and not packet.totals.headroom and packet.outlook is None


def test_a_check_that_was_stored_without_its_stage_is_headroom(office):
    stored = office.proposals()[0]
    del stored["negotiable"]
    assert Proposal.model_validate(stored).headroom
