"""Decisions on bills, while further months arrive."""

import pytest

from harness.office import measure, note, reported, until
from tests.life.machine.life import catalogue


def deliver(office, month, pipe=4000, name=""):
    rows = [("Plastic pipe", pipe + 9 * month), ("Steel beam", 9000 - 20 * month), ("Timber deck", 2000)]
    text = "".join(
        f"{month:02}/0{at}/2026,{item[:5]} Ltd,{month}00{at},{item} {month:02}/2026,{amount}\n"
        for at, (item, amount) in enumerate(rows, 1)
    )
    header = (
        "Date,Supplier,Invoice no,Description,Amount" if month % 2 else "Date paid,Vendor,Voucher,Details,Net"
    )
    office.write(f"bundles/p/2026/{month:02}{name}.csv", f"{header}\n{text}")


def begin(office, *months):
    office.settings(minimum_saving=0)
    office.write("shared/catalogue/ours.yaml", catalogue())
    for month in months:
        deliver(office, month)


def offer(office, kind):
    return next((each for each in office.proposals("p") if each["kind"] == kind), None)


def test_a_year_of_months_asks_no_question_and_loses_no_decision(office):
    begin(office)
    decided = {}

    def decide(proposal, decision):
        file = office.drop(proposal, decision)
        assert until(lambda: office.word(file)) == ("promoted" if decision == "approved" else "recorded")
        decided[proposal["id"]] = decision

    with office.daemon():
        for month in range(1, 13):
            deliver(office, month)
            until(
                lambda month=month: (
                    len((seen := office.packet("p")["baseline"])["by_month"]) == month or seen["questions"]
                )
            )
            packet = office.packet("p")
            assert not packet["baseline"]["questions"]
            states = {each["id"]: each["state"] for each in packet["proposals"]}
            assert decided.items() <= states.items()
            if month == 1:
                decide(offer(office, "thinner-pipes"), "rejected")
            elif month == 3:
                waiting = offer(office, "lighter-steel")
            elif month == 4:
                decide(waiting, "approved")
            elif month == 6:
                deliver(office, 5, 4100, " corrected")
            assert not offer(office, "thinner-pipes")
            assert bool(offer(office, "lighter-steel")) == (month < 4)
    assert office.promoted("p") == [waiting["id"]]
    assert packet["baseline"]["total"] == packet["baseline"]["yearly_cost"] == 12 * 15_000 - 11 * 78 + 100


def test_a_rejection_lapses_when_the_bills_have_moved_by_a_quarter(office):
    begin(office, 1)
    office.run()
    office.judge(offer(office, "thinner-pipes"), "rejected")
    deliver(office, 2, 4400)
    office.run()
    assert not offer(office, "thinner-pipes")
    deliver(office, 3, 9000)
    office.run()
    assert [flag["kind"] for flag in offer(office, "thinner-pipes")["flags"]] == ["lapsed"]


def test_an_approval_of_the_first_month_holds_after_that_file_is_removed(office):
    begin(office, 1)
    office.run()
    office.judge(offer(office, "thinner-pipes"))
    begin(office, 2, 3)
    office.run()
    (office.root / "bundles/p/2026/01.csv").unlink()
    office.run()
    assert not offer(office, "thinner-pipes")
    assert [each["flags"] for each in office.proposals("p", "approved")] == [[]]


def test_an_approval_is_stale_once_a_new_month_has_moved_its_figures_far(office):
    begin(office, 1, 2)
    office.run()
    seen = offer(office, "thinner-pipes")
    deliver(office, 3, 1000)
    office.run()
    assert office.judge(seen) == "stale"


def test_the_ids_of_the_first_months_rows_keep_their_meaning(office):
    begin(office, 1)
    pipe, _, timber = (line["id"] for line in reported("inspect", office.root / "bundles/p")[1]["lines"])
    office.write("bundles/p/keep.md", note("constraint", lines=[pipe], protected=True))
    office.write("bundles/p/less.md", measure("Less timber", timber))
    office.run()
    before = office.proposal("Less timber", "p")
    deliver(office, 2)
    office.run()
    assert not offer(office, "thinner-pipes")
    assert office.judge(before) == "promoted"


@pytest.mark.parametrize("decision", ["approved", "rejected"])
@pytest.mark.parametrize(
    "change", [("Plastic pipe", "Pipe in plastic, class B"), ("Plast Ltd", "PLAST LIMITED")]
)
def test_a_decision_holds_when_later_bills_are_worded_otherwise(office, change, decision):
    begin(office, 1, 2)
    office.run()
    office.judge(offer(office, "thinner-pipes"), decision)
    for month in (3, 4, 5):
        deliver(office, month)
        file = office.root / f"bundles/p/2026/{month:02}.csv"
        file.write_text(file.read_text().replace(*change))
        if month == 5:
            for old in ("01", "02"):
                file.with_stem(old).unlink()
        office.run()
        assert not offer(office, "thinner-pipes")
        assert len(office.proposals("p", decision)) == 1


def test_a_meter_keeps_its_decision_when_its_bills_gain_columns_and_the_next_idle_one_is_named(office):
    def bills(meters, header="", more=""):
        used = (f"2026-{month:02},M9,500,90{more}\n" for month in range(1, 13))
        idle = (f"2026-{month:02},{meter},0,30{more}\n" for month in range(1, 13) for meter in meters)
        office.write("bundles/p/power.csv", f"Month,Meter,Usage,Cost{header}\n{''.join((*used, *idle))}")
        office.run()

    bills(["M1", "M2"])
    assert office.judge(offer(office, "paid-for-no-use"), "rejected") == "recorded"
    bills(["M1", "M2", "M3"], ",Code,Description,Unit", ",11,Town hall,kWh")
    assert len(office.proposals("p", "rejected")) == 1
    assert [each["title"] for each in office.proposals("p")] == [
        "Stop paying for no use: Meter M3, Town hall"
    ]
