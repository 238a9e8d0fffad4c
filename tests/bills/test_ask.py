"""`ask` about the largest costs, about groups and about periods."""

import pytest

import savefold
from harness.office import COSTS, Office, command, reported
from savefold.propose.model.ask import by_words


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("ask"))
    for year, month in [(2025, 11), (2025, 12), (2026, 1), (2026, 3)]:
        items = {1: "Supplier audit"}
        rows = (
            f"{year}-{month:02}-15,Firm {name},{month}{at:03},{items.get(at, 'Cleaning')},{at}00\n"
            for at, name in enumerate("ABCDEFGHJKLM", 1)
        )
        office.write(
            f"bundles/p/{'town' if year == 2025 else 'harbour'}/{month}.csv",
            "Date,Supplier,Invoice no,Description,Amount\n" + "".join(rows),
        )
    office.project("road", COSTS + "07.1,Top soil,10,m3,50,500\n")
    return office.root


def asked(root, question, project="p"):
    return reported("ask", project, question, "--root", root)


def test_the_top_ten_suppliers_are_ten_suppliers(root):
    _, answer = asked(root, "top 10 suppliers by spend")
    assert [group["total"] for group in answer["groups"]] == list(range(4800, 800, -400))
    assert "Firm M" in command("ask", "p", "top 10 suppliers by spend", "--root", root)[1]


@pytest.mark.parametrize(
    ("question", "groups"),
    [
        ("Who did we pay the most in 2025?", {"Firm M": 2400}),
        ("Who are our two biggest suppliers?", {"Firm M": 4800, "Firm L": 4400}),
        ("the two smallest suppliers", {"Firm A": 400, "Firm B": 800}),
        ("spend by year", {"2025": 15600, "2026": 15600}),
        ("audits per month since December 2025", {"2025-12": 100, "2026-01": 100, "2026-03": 100}),
        ("harbour audits by month", {"2026-01": 100, "2026-03": 100}),
        ("audit by quarter", {"2025 Q4": 200, "2026 Q1": 200}),
        ("largest payment last month", {"2026-03-15, Firm M, Cleaning": 1200}),
    ],
)
def test_costs_are_grouped_and_ranked(root, question, groups):
    assert {group["name"]: group["total"] for group in asked(root, question)[1]["groups"]} == groups


@pytest.mark.parametrize(
    ("period", "months"),
    [
        ("in 2025", 2),
        ("in January", 1),
        ("in 2026-03", 1),
        ("for Q4 2025", 2),
        ("from November to January 2026", 3),
        ("between December 2025 and March 2026", 3),
        ("before 2026", 2),
        ("in the last 3 months", 2),
        ("this year", 2),
    ],
)
def test_a_period_limits_the_sum(root, period, months):
    assert asked(root, f"What did we spend on audits {period}?")[1]["total"] == 100 * months


@pytest.mark.parametrize(
    ("project", "question", "why"),
    [
        ("p", "spend in 2019", "none for that period"),
        ("p", "spend in February 2026", "2026-02 are missing"),
        ("p", "why did cleaning go up?", "more than a sum"),
        ("p", "what share is cleaning?", "more than a sum"),
        ("p", "spend in 2011/12", "which months"),
        ("p", "is spending going up?", "more than a sum"),
        ("p", "average cleaning cost", "more than a sum"),
        ("p", "spend by department", "cannot be grouped by department"),
        ("p", "top 5 meters", "do not state their meter"),
        ("p", "top 3 suppliers of bananas", "bananas"),
        ("p", "spend by supplier and month", "two groupings"),
        ("p", "top 3 suppliers by month", "two groupings"),
        ("p", "cleaning in FY2026", "which months"),
        ("p", "payments over 1,000", "by amount"),
        ("p", "second largest supplier", "one place"),
        ("road", "gravel in March 2026", "no dates"),
    ],
)
def test_what_cannot_be_answered_is_said_and_gets_no_figure(root, project, question, why):
    code, answer = asked(root, question, project)
    assert (code, answer["total"], answer["lines"]) == (1, None, [])
    assert why in answer["notices"][0]


def test_an_estimate_can_be_ranked_and_its_own_words_are_not_taken_for_a_ranking(root):
    assert [group["name"] for group in asked(root, "top 2 lines", "road")[1]["groups"]] == ["Stone", "Gravel"]
    assert asked(root, "what does top soil cost?", "road")[1]["total"] == 500


def test_a_cloud_export_is_grouped_by_its_resources_and_accounts(office):
    rows = [("web", "Shop", 5), ("db", "Shop", 7), ("web", "Shop", 4), ("test", "Lab", 1)]
    header = "ChargePeriodStart,ChargePeriodEnd,ServiceName,ResourceId,SubAccountId,BilledCost\n"
    text = "".join(
        f"2026-01-0{at},2026-01-0{at + 1},Compute,{a},{b},{c}\n" for at, (a, b, c) in enumerate(rows, 1)
    )
    office.write("bundles/p/export.csv", header + text)
    for question, groups in (
        ("top 2 resources", {"web": 9, "db": 7}),
        ("by account", {"Shop": 16, "Lab": 1}),
    ):
        assert {each["name"]: each["total"] for each in asked(office.root, question)[1]["groups"]} == groups
    assert asked(office.root, "by resource on 2026-01-02")[0] == 1


def test_a_supplier_is_found_by_its_initials_however_they_are_spaced():
    rows = "Supplier,Description,Amount\nB.B.C.,Licence,150\nBBC,Advert,40\nBolt,Pipes,9\n"
    lines = by_words("what do we pay the BBC?", savefold.read_costs({"costs.csv": rows.encode()})).lines
    assert sum(line.amount for line in lines) == 190
