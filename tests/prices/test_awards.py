"""An award in the project's folder: its total, the outcome of each price check, and a longer history."""

import pytest

from harness.office import note
from savefold import analyse, read_costs
from tests.prices.histories import PIPE, agreed, line, offers, table
from tests.prices.tabs import side_by_side

ITEMS = [(PIPE, 1000, "m"), ("Sand", 500, "t"), ("Kerb", 200, "m")]
ESTIMATE = table([line(), line(40, "Sand", 500, "t", "L2"), line(50, "Kerb", 200, "m", "L3")])
BIDS = {"Birch": (120, 41, 52), "Alder": (110, 42, 48)}
AWARD = side_by_side(BIDS, "Bids opened December 20, 2024", ITEMS)


@pytest.fixture
def estimated(office):
    office.write("shared/prices/old.csv", table(agreed()))
    office.project(costs=ESTIMATE)
    office.project("next", table([line()]))
    office.run()
    return office


def award(office, data=AWARD):
    office.write("bundles/road/award/tab.csv", data)
    office.run()
    return office.packet()


def history_of_next(office):
    office.write("bundles/next/costs.csv", table([line(170 + 20 * len(office.runs("next")))]))
    office.run()
    return office.proposals("next")[0]


def test_a_file_in_the_award_folder_is_no_part_of_the_baseline():
    baseline = read_costs({"estimate.csv": ESTIMATE, "Award/order.csv": table([line(90)])})
    assert (baseline.total, baseline.questions) == (180_000, ())


def test_an_award_scores_a_check_that_nobody_approved_and_leaves_it_as_it_stood(estimated):
    (before,) = estimated.proposals()
    packet = award(estimated)
    assert (packet["outlook"]["awarded"], packet["baseline"]["total"]) == (140_600, 180_000)
    estimated.write("shared/prices/later.csv", table(agreed(level=60, year=2025, name="later")))
    estimated.run()
    (after,) = estimated.proposals()
    assert (after["id"], after["saving"], after["measured"]) == (before["id"], before["saving"], 40_000)


def test_an_approved_check_is_scored_and_a_higher_award_is_negative(estimated):
    estimated.judge(estimated.proposals()[0])
    packet = award(estimated, table([line(160)]))
    assert [(p["state"], p["measured"]) for p in packet["proposals"]] == [("approved", -10_000)]


@pytest.mark.parametrize("stage", ["contracted", "closed"])
@pytest.mark.parametrize("first", [True, False])
def test_checks_are_scored_once_the_project_has_moved_on(estimated, stage, first):
    (before,) = estimated.proposals()
    estimated.write("bundles/road/project.md", note("project", stage=stage))
    if first:
        estimated.run()
    packet = award(estimated)
    assert [(p["id"], p["measured"]) for p in packet["proposals"]] == [(before["id"], 40_000)]
    assert packet["outlook"]["awarded"] == 140_600 and not estimated.proposals()


def test_a_line_whose_scope_changed_is_listed_and_not_scored(estimated):
    packet = award(estimated, side_by_side(BIDS, items=[(PIPE, 400, "m"), ITEMS[1], ("Fence", 9, "m")]))
    changes = {each["description"]: each["change"] for each in packet["award"]["scope_changes"]}
    assert changes == {PIPE: "quantity", "Kerb": "dropped", "Fence": "added"}
    assert [p["measured"] for p in packet["proposals"]] == [None]


def test_an_award_joins_the_history_once_with_its_estimates_until_it_is_taken_away(estimated):
    estimated.write("shared/prices/published.csv", AWARD)
    award(estimated)
    check = history_of_next(estimated)
    cited = [(x["file"], x["project"], x["price"]) for x in check["evidence"] if x["date"] == "2024-12-20"]
    assert cited == [("bundles/road/award/tab.csv", "road", 110)] and "11 agreed prices" in check["workings"]
    assert "1 earlier estimate" in check["workings"]
    for path in ("shared/prices/published.csv", "bundles/road/award/tab.csv"):
        (estimated.root / path).unlink()
    assert "10 agreed prices" in history_of_next(estimated)["workings"]
    assert [p["measured"] for p in estimated.proposals()] == [None]


@pytest.mark.parametrize("late", [False, True])
def test_a_confidential_award_stays_out_of_the_history(estimated, late):
    if late:
        award(estimated)
        history_of_next(estimated)
    estimated.write("bundles/road/project.md", note("project", confidential=True))
    assert award(estimated)["proposals"][0]["measured"] == 40_000
    assert "10 agreed prices" in history_of_next(estimated)["workings"]
    shown = (path for path in (estimated.root / "outbox/next").rglob("*") if path.is_file())
    assert not [path for path in shown if b"bundles/road" in path.read_bytes()]


def mentions(office, project, text):
    shown = (path for path in (office.root / "outbox" / project).rglob("*") if path.is_file())
    return [path for path in shown if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("then", ["open", "approved", "awarded"])
def test_an_uncited_award_does_not_stay_as_the_lowest_price_once_it_is_confidential(estimated, then):
    award(estimated, side_by_side({"Alder": (93.77, 42, 48)}, "Bids opened January 5, 2021", ITEMS))
    check = history_of_next(estimated)
    assert "lowest 93.77" in check["workings"] and "bundles/road" not in str(check["evidence"])
    if then == "approved":
        estimated.judge(check)
    if then == "awarded":
        estimated.write("bundles/next/award/order.csv", table([line(120)]))
        estimated.run()
    estimated.write("bundles/road/project.md", note("project", confidential=True))
    estimated.run()
    assert not mentions(estimated, "next", "93.77")


def test_a_confidential_award_is_withheld_where_the_history_has_it_under_another_name(estimated):
    estimated.write("shared/prices/published.csv", AWARD)
    estimated.write("bundles/road/project.md", note("project", confidential=True))
    award(estimated)
    assert "10 agreed prices" in history_of_next(estimated)["workings"]


def test_headroom_turns_into_no_saving_when_an_awarded_project_goes_into_operation(estimated):
    award(estimated)
    estimated.write("bundles/road/project.md", note("project", stage="operating"))
    estimated.run()
    assert estimated.packet()["totals"]["headroom"] and not estimated.packet()["combined_saving"]


def test_a_baseline_that_repeats_the_award_teaches_the_history_no_estimates(estimated):
    estimated.write("bundles/road/costs.csv", table([line(110)]))
    award(estimated, table([line(110)]))
    workings = history_of_next(estimated)["workings"]
    assert "11 agreed prices" in workings and "earlier estimate" not in workings


def test_a_project_is_no_comparable_for_itself_under_any_of_its_names():
    own = [*agreed(1, project="Ring road"), *agreed(1, 101, project="published")]
    (check,) = offers(agreed() + own, name="published", title="Ring road").candidates
    assert "10 agreed prices" in check.workings


def test_a_projects_own_published_tab_is_no_comparable_for_it():
    prices = {"old.csv": table(agreed()), "published.csv": AWARD}
    (check,) = analyse({"costs.csv": ESTIMATE, "award/tab.csv": AWARD}, prices=prices).proposals
    assert "10 agreed prices" in check.workings and check.measured == 40_000


def test_bidders_are_compared_and_an_unbalanced_low_bid_is_pointed_out():
    def summary(bids):
        files = {"costs.csv": ESTIMATE, "award/tab.csv": side_by_side(bids, items=ITEMS)}
        return analyse(files, prices={"old.csv": table(agreed())}).award

    fair, loaded = summary(BIDS), summary(BIDS | {"Cedar": (40, 150, 50)})
    assert [(x.name, round(x.over_estimate, 2), round(x.over_history, 1)) for x in fair.bidders] == [
        ("Alder", -0.22, 0.1),
        ("Birch", -0.16, 0.2),
    ]
    assert not fair.unbalanced and [x.description for x in loaded.unbalanced] == [PIPE, "Sand"]


def test_an_unclear_award_is_asked_about_and_stops_nothing():
    files = {"costs.csv": ESTIMATE, "award/a.csv": table([line(90)]), "award/b.csv": table([line(95)])}
    packet = analyse(files)
    assert (packet.status, packet.outlook.awarded) == ("complete", None)
    answer = packet.award.questions[0].candidates[0].concept
    assert analyse(files | {"answer.md": answer.encode()}).outlook.awarded == 95_000


def test_unit_prices_without_quantities_are_not_taken_for_the_awarded_total():
    packet = analyse({"costs.csv": ESTIMATE, "award/prices.csv": b"code,price\nL0005,110\nL2,42\n"})
    assert packet.outlook.awarded is None and "no quantities" in packet.award.questions[0].message


def test_taxiway_k_goes_from_raw_history_to_proposals_to_award(office, data):
    portland = data / "tenders/portland"
    for file in (portland / "history").iterdir():
        office.write(f"shared/prices/{file.name}", file.read_bytes())
    office.write("bundles/road/estimate.xlsx", (portland / "taxiway-k-estimate.xlsx").read_bytes())
    office.write(
        "bundles/road/sheet.md", note("costs", file="estimate.xlsx", sheet="Hard Cost Estimate Form")
    )
    office.run()
    assert not office.status()["price_questions"] and office.packet()["outlook"]["checked_share"] < 0.3
    for at, unchecked in enumerate(office.packet()["unchecked"]):
        office.write(f"shared/prices/match-{at}.md", unchecked["nearest"][0]["concept"])
    office.run()
    assert office.packet()["outlook"]["checked_share"] > 0.6
    assert any("Unclassified Excavation" in each["title"] for each in office.proposals())
    office.write("bundles/road/award/bids.xlsx", (portland / "taxiway-k-bids.xlsx").read_bytes())
    office.run()
    packet = office.packet()
    assert (packet["outlook"]["awarded"], packet["baseline"]["total"]) == pytest.approx(
        (6_129_171, 15_778_427.87)
    )
    assert len(packet["award"]["bidders"]) == 5 and packet["award"]["joins_history"]
    assert {each["measured"] for each in packet["proposals"]} == {None}, "the scope changed"
