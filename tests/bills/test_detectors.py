import random

import pytest

import savefold
from harness.office import note

WINTER = (3, 3, 2, 1.5, 1, 1, 1, 1, 1, 1.5, 2, 3)


def month(number):
    return f"{2024 + number // 12}-{number % 12 + 1:02}"


def meters(**bills):
    """Each meter has a quantity and a cost for each month from January 2024."""
    rows = (
        f"{name},{month(number)},{used},{cost:.2f}\n"
        for name, own in bills.items()
        for number, (used, cost) in enumerate(own)
    )
    return "meter,month,kwh,cost\n" + "".join(rows)


def at(price, uses, fixed=0):
    return [(used, fixed + used * price) for used in uses]


def supplies(**bills):
    rows = (
        f"{month(number)}-15,{supplier},{supplier[0]}{number + 100},Copy paper,{used},box,{cost:.2f}\n"
        for supplier, own in bills.items()
        for number, (used, cost) in enumerate(own)
    )
    return "date,supplier,invoice,description,quantity,unit,amount\n" + "".join(rows)


def packet(table, **notes):
    found = savefold.analyse({"bills.csv": table.encode(), **{k: v.encode() for k, v in notes.items()}})
    assert found.status == "complete" and not found.rejections
    return found


def outline(table):
    return [(p.kind, p.basis, p.saving.p50) for p in packet(table).proposals]


def test_a_meter_with_no_use_for_a_year_is_a_saving_that_cites_its_bills():
    found = packet(meters(M1001=at(0.1, [900_000] * 14), M1002=[(40, 25)] * 2 + [(0, 20)] * 12))
    (proposal,) = found.proposals
    assert (proposal.kind, proposal.basis, proposal.saving.p50) == ("paid-for-no-use", "project", 240)
    assert [cited.row for cited in proposal.evidence if cited.kind == "row"] == list(range(18, 30))
    assert found.combined_saving["yearly"].p50 == 240


def test_some_months_without_use_are_a_suspicion_and_a_season_without_is_nothing():
    assert outline(meters(M1001=[(0, 20)] * 4)) == [("paid-for-no-use", "suspected", 240)]
    stopped = [(100, 30)] * 17 + [(0, 20)] * 7
    assert outline(meters(M1001=stopped)) == [("paid-for-no-use", "suspected", 240)]
    assert not outline(meters(M1001=([(100, 30)] * 5 + [(0, 20)] * 7) * 2))


def test_a_meter_that_is_no_longer_billed_or_a_supply_without_a_meter_is_not_idle():
    assert not outline(meters(M1001=at(0.1, [900] * 18), M1002=[(0, 20)] * 13))
    assert not outline(meters(M1001=at(0.1, [900] * 14), **{"": [(0, 400)] * 14}))


def test_a_standing_charge_is_not_idle_while_its_meter_is_used():
    rows = (f"M1001,{month(n)},Use,900,90\nM1001,{month(n)},Standing charge,0,20\n" for n in range(14))
    assert not outline("meter,month,description,kwh,cost\n" + "".join(rows))


def test_a_protected_meter_is_left_alone():
    table = meters(M1001=[(0, 30)] * 12, M1002=[(0, 20)] * 12)
    fire_pump = next(
        line for line in savefold.read_costs({"b.csv": table.encode()}).lines if line.cost == 360
    )
    (proposal,) = packet(
        table, **{"c.md": note("constraint", lines=[fire_pump.id], protected=True)}
    ).proposals
    assert proposal.saving.p50 == 240


def test_a_risen_price_is_worth_the_difference_on_a_years_quantity():
    (proposal,) = packet(supplies(Acme=at(20, [50] * 8) + at(24, [50] * 2))).proposals
    assert (proposal.kind, proposal.basis, proposal.saving.p50) == ("unit-price-rise", "suspected", 2400)
    assert "2024-10: 1,200.00 - 50 x 20 (" in proposal.workings


def test_a_standing_charge_on_less_use_is_no_rise_in_price():
    assert not outline(meters(M1001=at(0.1, [2000] * 6 + [200] * 4, fixed=100)))


def test_a_new_tariff_is_mentioned_once_and_only_a_meter_that_rose_further_is_suspected():
    bills = {f"M100{n}": at(0.1, [1000 + n] * 12) + at(0.12, [1000 + n] * 3) for n in range(6)}
    found = packet(meters(**bills, M2000=at(0.1, [1000] * 12) + at(0.15, [1000] * 3)))
    (proposal,) = found.proposals
    assert "M2000" in proposal.title and proposal.saving.p50 == pytest.approx(360, abs=0.01)
    assert sum("new tariff" in miss.reason for miss in found.near_misses) == 1


def test_a_meter_is_compared_with_meters_of_like_use():
    like = {f"M100{n}": at(0.1, [1000 + 100 * n] * 6) for n in range(4)}
    (proposal,) = packet(meters(**like, M2000=at(0.16, [1100] * 6), M3000=at(0.9, [30] * 6))).proposals
    assert (proposal.kind, proposal.saving.p50) == ("price-above-peers", 792)
    assert sum("M100" in cited.quote for cited in proposal.evidence) == 4


def test_a_supplier_is_compared_with_others_of_the_same_item():
    table = supplies(Acme=at(20, [50] * 4), Bolt=at(21, [40] * 4), Crown=at(28, [30] * 4))
    assert outline(table) == [("price-above-peers", "suspected", 2520)]
    assert not outline(supplies(Acme=at(2000, [1] * 4), Bolt=at(9000, [1] * 4)))


def test_a_lasting_jump_is_a_suspicion_and_a_peak_is_not():
    found = packet(meters(M1001=at(0.1, [1000] * 6 + [1600] * 3)))
    (proposal,) = found.proposals
    assert (proposal.kind, proposal.basis, proposal.saving.p50) == ("cost-jump", "suspected", 720)
    assert any("season" in reading for reading in proposal.innocent_readings)
    assert not found.combined_saving
    assert not outline(meters(M1001=at(0.1, [1000] * 6 + [1600] * 2)))
    assert not outline(meters(M1001=at(0.1, [1000] * 4 + [1600] * 3 + [1000] * 2)))


def jumps(table):
    return [each.title for each in packet(table).proposals if each.kind == "cost-jump"]


def test_a_jump_must_stand_out_from_the_scatter_of_its_line_and_the_number_of_lines():
    draw = random.Random(1).uniform
    erratic = {f"M{2000 + n}": at(0.1, [draw(500, 5000) for _ in range(6)]) for n in range(100)}
    doubtful = at(0.1, [800, 1200, 1000, 1400, 1900, 1600])
    assert jumps(meters(M1001=doubtful))
    found = jumps(meters(M1001=doubtful, M1002=at(0.1, [990, 1000, 1010, 1600, 1590, 1610]), **erratic))
    assert "M1002" in str(found) and "M1001" not in str(found) and len(found) <= 3


def test_a_cost_that_goes_on_growing_is_a_jump_and_not_scatter():
    assert jumps(meters(M1001=at(0.1, [1000, 1010, 990, 1400, 1450, 9000])))


def test_steady_meters_do_not_hide_a_jump_however_many_they_are():
    steady = {f"M{2000 + n}": at(0.1, [1000 + n, 1050, 950] * 2) for n in range(100)}
    assert jumps(meters(M1001=at(0.1, [800, 1200, 1000, 1400, 1900, 1600]), **steady))


@pytest.mark.parametrize("months", range(12, 28))
def test_winter_is_no_jump(months):
    assert not outline(meters(M1001=at(0.1, [1000 * WINTER[n % 12] for n in range(months)])))


def test_a_jump_is_found_against_its_season_although_the_bills_fall():
    uses = [1000 * WINTER[n % 12] * (1.5 if n >= 16 else 1) for n in range(19)]
    (proposal,) = packet(meters(M1001=at(0.1, uses))).proposals
    assert proposal.saving.p50 == 600
    assert "2025-07: 150.00 - 100.00 (2024-07) = 50.00." in proposal.workings


def test_a_citys_four_idle_meters_are_its_only_saving(data):
    found = savefold.analyse({file.name: file.read_bytes() for file in data.glob("months/electricity/*")})
    saving, *suspicions = found.proposals
    assert (saving.kind, len(saving.lines), saving.saving.p50) == ("paid-for-no-use", 4, 1046.97)
    assert found.combined_saving["yearly"].p50 == 1046.97
    assert 0 < len(suspicions) <= 10 and all(each.suspicion for each in suspicions)


def test_no_worth_is_quoted_from_a_share_of_all_the_bills(data):
    found = savefold.analyse({"bills.csv": (data / "months/electricity-as-delivered.csv").read_bytes()})
    asking = [miss for miss in found.near_misses if miss.needs]
    assert asking and not any(miss.worth for miss in asking)
