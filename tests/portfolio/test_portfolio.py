import io
import json
import math
import shutil
import zipfile

import pytest
from python_calamine import CalamineWorkbook

from harness.office import HEADER, command, measure, note, reported
from savefold.decide.proposal import Proposal
from savefold.method import Simulation
from savefold.portfolio.overview import Portfolio
from savefold.portfolio.project import project_totals
from savefold.validate.combine import band, stacked
from savefold.validate.draws import chance
from savefold_daemon.publish.workbook import workbook

STONE, GRAVEL = 924_500, 558_000
SPREAD = {"low": 0.05, "likely": 0.1, "high": 0.2}
STAGES = ("proposed", "approved", "realised", "evidenced", "generic", "combined")


def exact(**keys):
    return note("project", uncertainty=0, **keys)


def portfolio(office):
    return json.loads((office.root / "outbox/portfolio.json").read_bytes())


def p50(bands, per="once"):
    return pytest.approx(bands[per]["p50"], abs=0.011)


def sheet(office, name):
    book = CalamineWorkbook.from_path(office.root / "outbox/portfolio.xlsx")
    return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def plan(office, budget, *more):
    return reported("plan", "--budget", budget, *more, "--root", office.root)[1]


def test_proposed_approved_and_realised_are_apart_and_net_of_overlap(office):
    office.project(project=exact(), **{name: measure(name, reduction=0.2) for name in "abc"})
    office.run()
    office.judge(office.proposal("a"))
    office.judge(office.proposal("a"), "realised", saving=STONE * 0.1)
    office.judge(office.proposal("b"), saving=STONE * 0.25)
    [totals] = portfolio(office)["currencies"]
    assert totals["realised"] == {"once": STONE * 0.1}
    assert p50(totals["approved"]) == STONE * 0.9 * 0.25
    assert p50(totals["proposed"]) == STONE * 0.9 * 0.75 * 0.2
    assert p50(totals["combined"]) == STONE * (1 - 0.9 * 0.75 * 0.8)
    record = {"measures": 1, "within_band": 0, "forecast": STONE * 0.2, "realised": STONE * 0.1}
    assert totals["track_record"] == {"once": record}
    assert [each["title"] for each in (*totals["outcomes"], *totals["opportunities"])] == ["a", "c"]
    assert portfolio(office)["waiting"] == [
        {"who": "any expert", "count": 1, "project_count": 1, "projects": ["road"]}
    ]


def test_alternatives_count_once_and_what_is_rejected_or_deferred_not_at_all(office):
    rivals = {"small": measure("small"), "large": measure("large", reduction=0.2, excludes=["small"])}
    office.project(project=exact(), **rivals, no=measure("no", "03.1"), later=measure("later", "03.1"))
    office.run()
    office.drop(office.proposal("no"), "rejected")
    office.judge(office.proposal("later"), "deferred")
    [totals] = portfolio(office)["currencies"]
    assert p50(totals["proposed"]) == STONE * 0.2
    assert {each["title"]: each["counted"] for each in totals["opportunities"]} == {
        "large": True,
        "small": False,
    }


def test_generic_starting_values_are_totalled_apart_and_take_what_is_left(office):
    office.project(project=exact(), own=measure("own"), guess=measure("guess", reduction=0.2))
    office.run()
    guess, own = (Proposal(**office.proposal(title)) for title in ("guess", "own"))
    totals = project_totals("road", [guess.but(basis="generic"), own], Simulation())
    found = [bands["once"].p50 for bands in (totals.evidenced, totals.generic, totals.proposed)]
    assert found == pytest.approx([STONE * 0.1, STONE * 0.9 * 0.2, STONE * 0.28])


def test_outcomes_never_add_up_to_more_than_their_lines_cost(office):
    office.project(a=measure("a"), b=measure("b"))
    office.run()
    for title in "ab":
        office.judge(office.proposal(title))
        office.judge(office.proposal(title), "realised", saving=STONE * 0.6)
    assert office.packet()["totals"]["realised"] == {"once": STONE}


def test_a_portfolio_of_one_project_agrees_with_its_packet(office):
    office.project(**{name: measure(name, reduction=SPREAD) for name in "abc"})
    office.run()
    office.judge(office.proposal("a"))
    packet, whole = office.packet(), portfolio(office)
    for stage in STAGES:
        assert whole["currencies"][0][stage] == whole["projects"][0][stage] == packet["totals"][stage]
    assert packet["combined_saving"] == packet["totals"]["combined"]


def test_bands_across_projects_come_from_joint_draws(office):
    names = [f"p{n}" for n in range(8)]
    for name in names:
        office.project(name, less=measure(reduction=SPREAD))
    office.run()
    proposals = [Proposal(**office.proposal(project=name)) for name in names]
    joint = band(sum(sum(stacked([p], chance(Simulation(), p.project))) for p in proposals))
    found = portfolio(office)["currencies"][0]["proposed"]["once"]
    assert found == pytest.approx(joint.model_dump(), rel=0.02)
    widths = [p.saving.p90 - p.saving.p10 for p in proposals]
    assert 1.3 * math.hypot(*widths) < found["p90"] - found["p10"] < 0.8 * sum(widths)


def test_currencies_and_periods_are_never_added_and_a_gone_project_without_approvals_is_left_out(office):
    kinds = {"a": ("NOK", "once"), "b": ("NOK", "yearly"), "c": ("EUR", "once"), "gone": ("USD", "once")}
    for name, (currency, recurs) in kinds.items():
        office.project(name, project=exact(currency=currency, recurs=recurs), less=measure())
    office.project("unstated", project=exact(), less=measure())
    office.write("bundles/empty/note.md", "No costs yet.")
    office.run()
    shutil.rmtree(office.root / "bundles/gone")
    office.run()
    whole = portfolio(office)
    found = {(c["currency"], per): b["p50"] for c in whole["currencies"] for per, b in c["combined"].items()}
    assert found == dict.fromkeys(
        [("NOK", "once"), ("NOK", "yearly"), ("EUR", "once"), (None, "once")], 92_450
    )
    assert [row["project"] for row in whole["projects"]] == ["a", "b", "c", "empty", "unstated"]
    assert whole["waiting"][-1]["who"] == "authors"
    code, printed = command("plan", "--budget", 1, "--root", office.root)
    assert code == 2 and "EUR, NOK, none" in printed
    assert [len(plan(office, 1, "--currency", c)["selected"]) for c in ("nok", "EUR", "none")] == [2, 1, 1]
    assert command("plan", "--budget", 1, "--currency", "USD", "--root", office.root)[0] == 2


def test_an_approval_stays_in_its_own_currency_when_the_project_changes_its(office):
    office.project(project=exact(currency="NOK"), a=measure("a"), b=measure("b", "03.1"))
    office.run()
    office.judge(office.proposal("a"))
    office.write("bundles/road/project.md", exact(currency="EUR"))
    office.run()
    found = {c["currency"]: c["combined"]["once"]["p50"] for c in portfolio(office)["currencies"]}
    assert found == {"NOK": STONE * 0.1, "EUR": GRAVEL * 0.1}


@pytest.mark.parametrize("others", [{}, {"b": measure("b", "03.1")}])
def test_an_approval_takes_the_currency_that_its_project_states_later(office, others):
    office.project(a=measure("a"), **others)
    office.run()
    office.judge(office.proposal("a"))
    office.write("bundles/road/project.md", note("project", currency="NOK"))
    office.run()
    [totals] = portfolio(office)["currencies"]
    assert (totals["currency"], totals["approved"]) == ("NOK", office.packet()["totals"]["approved"])
    assert len(plan(office, 0)["selected"]) == 1 + len(others)


def test_an_approval_still_counts_while_its_bundle_cannot_be_read(office):
    office.project(project=exact(currency="NOK"), a=measure("a"), b=measure("b", "03.1"))
    office.run()
    office.judge(office.proposal("a"))
    for name in ("costs.csv", "project.md"):
        (office.root / "bundles/road" / name).unlink()
    office.run()
    [row] = portfolio(office)["projects"]
    assert (row["status"], row["currency"], p50(row["combined"])) == ("needs_input", "NOK", STONE * 0.1)


@pytest.mark.parametrize("text", ["=1+1", "{=SUM(A1)}", "https://example.invalid/", "<r>a & <b</r>", "0012"])
def test_users_text_stays_text_in_the_workbook(office, text):
    office.project(project=exact(title=text), less=measure(text))
    office.run()
    assert sheet(office, "Projects")[4][:7] == [
        "road",
        text,
        "complete",
        "unstated",
        "one-off",
        1482500,
        92450,
    ]
    assert sheet(office, "Opportunities")[4][1] == text
    with zipfile.ZipFile(office.root / "outbox/portfolio.xlsx") as book:
        cells = b"".join(book.read(name) for name in book.namelist() if "worksheets/" in name)
    assert b"<f>" not in cells and b"<f " not in cells and b"hyperlink" not in cells


def test_the_same_ledger_gives_the_same_bytes(office):
    office.project(less=measure(reduction=SPREAD))
    office.project("bridge")
    office.run()
    files = [office.root / "outbox" / name for name in ("portfolio.json", "portfolio.xlsx", "index.html")]
    before = [file.read_bytes() for file in files[:2]]
    for file in files:
        file.unlink()
    office.run()
    assert [file.read_bytes() for file in files[:2]] == before
    proposed = portfolio(office)["currencies"][0]["proposed"]["once"]
    assert sheet(office, "Summary")[5][2:6] == ["Proposed", *proposed.values()]


def test_the_workbook_is_dated_by_the_newest_run_and_not_by_the_clock():
    with zipfile.ZipFile(io.BytesIO(workbook(Portfolio(as_of="2020-02-03T04:05:06+00:00"), []))) as book:
        assert book.read("docProps/core.xml").count(b"2020-02-03T04:05:06Z") == 2
        assert {entry.date_time[0] for entry in book.infolist()} == {1980}


def test_an_empty_workspace_has_an_empty_portfolio(office):
    office.run()
    assert portfolio(office)["currencies"] == [] and sheet(office, "Summary")[1][0] == "No runs yet"
    assert plan(office, 100)["selected"] == []


def test_each_rung_of_the_ladder_is_the_plan_for_its_cost(office):
    for n in range(3):
        notes = {f"m{k}": measure(f"m{k}", implementation_cost=k * 9000 + n * k) for k in range(4)}
        office.project(f"p{n}", **notes)
    office.run()
    ladder = portfolio(office)["currencies"][0]["ladder"]
    assert [rung["proposals"] for rung in ladder] == list(range(3, 13))
    for rung in ladder:
        assert plan(office, rung["cost"])["net_value"] == rung["net_value"]


def test_the_plan_chooses_among_open_and_approved_proposals_and_builds_on_realised_ones(office):
    office.project(
        project=exact(),
        done=measure("done", implementation_cost=500),
        rival=measure("rival", reduction=0.3, excludes=["done"]),
        next=measure("next", requires=["done"], implementation_cost=1000),
        agreed=measure("agreed", "03.1", implementation_cost=1000),
        later=measure("later", "03.1"),
    )
    office.run()
    office.judge(office.proposal("done"))
    office.drop(office.proposal("done"), "realised", saving=STONE * 0.2)
    office.drop(office.proposal("later"), "deferred")
    office.judge(office.proposal("agreed"), saving=20_000)
    one, both = plan(office, 1999.99), plan(office, 2000)
    assert (one["selected"], one["optimal"]) == ([office.proposal("next")["id"]], True)
    assert (one["net_value"], both["net_value"]) == (STONE * 0.08 - 1000, STONE * 0.08 + 18_000)
    assert plan(office, "1.999,99") == one
    assert plan(office, "2k") == plan(office, "2e3") == both
    causes = {each["title"]: each["cause"] for each in one["left_out"]}
    assert causes == {"rival": "alternative", "agreed": "budget", "later": "undecided"}
    printed = command("plan", "--budget", 1999.99, "--root", office.root)[1]
    assert "With 0.01 more, it adds 19,000" in printed and "What a larger budget would buy" in printed


def test_a_line_edited_to_carry_out_an_approval_is_not_reduced_twice(office):
    office.project(project=exact(), first=measure("first"), second=measure("second"))
    office.run()
    office.judge(office.proposal("first"))
    office.write("bundles/road/costs.csv", f"{HEADER}05.2,Stone,3870,m3,215,832050\n")
    office.run()
    assert plan(office, 0)["net_value"] == p50(office.packet()["combined_saving"]) == 92_450 + 83_205


def test_a_blocked_proposal_is_in_no_total_and_no_plan(office):
    initiative = note("initiative", annual_cost=1000, annual_value=5000, services=["db"])
    for name, text in {
        "work": initiative,
        "db": note("service", sensitive_data=True, encrypted=False),
        "less": measure(line="work"),
    }.items():
        office.write(f"bundles/road/{name}.md", text)
    office.run()
    assert office.proposal()["gate"] == "block" and not portfolio(office)["currencies"][0]["proposed"]
    assert [each["cause"] for each in plan(office, 100)["left_out"]] == ["blocked"]


@pytest.mark.parametrize("budget", ["-1", "nan", "inf", "lots", "30.000"])
def test_a_budget_that_is_no_amount_is_refused(office, budget):
    office.run()
    assert command("plan", f"--budget={budget}", "--root", office.root)[0] == 2
