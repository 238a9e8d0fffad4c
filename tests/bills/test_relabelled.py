"""A cloud item that later bills reword or retag."""

import pytest

from harness.exports import MACHINE, as_csv, days
from harness.office import Office, note
from savefold import analyse, read_costs

CHEAPER = MACHINE.replace("$0.10", "$0.096")


def september(**columns):
    return days("2026-09-01", 30, **columns)


def october(**columns):
    return days("2026-10-01", 31, **columns)


def files(*months):
    return {f"2026-{at:02}.csv": as_csv(rows) for at, rows in enumerate(months, 9)}


def costs(*months):
    lines = read_costs(files(*months)).lines
    assert float(sum(x.amount for x in lines)) == sum(row["BilledCost"] for rows in months for row in rows)
    return sorted((line.attributes.get("environment", ""), round(line.cost)) for line in lines)


@pytest.mark.parametrize(
    "change",
    [
        {"ChargeDescription": CHEAPER, "ResourceId": "i-2"},
        {"ChargeDescription": "Linux/UNIX usage"},
        {"environment": "production"},
        {"ChargeDescription": CHEAPER, "environment": "", "ProviderName": "Amazon Web Services"},
    ],
)
@pytest.mark.parametrize("day", [0, 12])
def test_it_stays_one_line_with_its_first_id(change, day):
    (first,) = read_costs(files(september())).lines
    (line,) = read_costs(files(september(), october()[:day] + october(**change)[day:])).lines
    assert (line.id, round(line.cost)) == (first.id, 36_500)


@pytest.mark.parametrize(
    "change",
    [
        {"ChargeDescription": "m5.xlarge Instance Hour", "SkuId": "B"},
        {"environment": "dev", "ResourceId": "i-2"},
        {"PricingCategory": "Committed"},
    ],
)
def test_another_size_another_machine_or_other_terms_are_another_line(change):
    assert len(costs(september(SkuId="A"), october(**{"SkuId": "A", **change}))) == 2


@pytest.mark.parametrize("day", [0, 12])
@pytest.mark.parametrize(("before", "stays"), [("", "prod"), ("prod", "prod")])
def test_each_resource_takes_its_past_to_its_new_tag(before, stays, day):
    def both(month, one, other):
        return month(environment=one), month(environment=other, cost=20, ResourceId="i-2")

    old, new = both(october, before, before), both(october, stays, "dev")
    later = [row for was, now in zip(old, new, strict=True) for row in was[:day] + now[day:]]
    earlier = [row for rows in both(september, before, before) for row in rows]
    assert costs(earlier, later) == [("dev", 7300), ("prod", 36_500)]


def test_a_tag_that_joins_another_or_changes_back_leaves_one_line():
    other = {"ResourceId": "i-2", "cost": 50}
    assert costs(september() + september(environment="", **other), october() + october(**other)) == [
        ("prod", 54_750)
    ]
    assert costs(september(), october(environment=""), days("2026-11-01", 30)) == [("prod", 36_500)]


def test_items_that_are_billed_now_and_then_in_a_real_export_stay_apart(data):
    assert len(read_costs({"bill.csv": (data / "tables/focus_sample.csv").read_bytes()}).lines) == 397


def test_a_measure_may_name_the_id_of_either_wording():
    months = september(), october(ChargeDescription=CHEAPER)
    for rows in months:
        (alone,) = read_costs(files(rows)).lines
        measure = note("measure", title="Trim", effects=[{"line": alone.id, "reduction": 0.1}]).encode()
        (found,) = [x for x in analyse({**files(*months), "trim.md": measure}).proposals if x.title == "Trim"]
        assert found.saving.p50 == pytest.approx(3650, rel=0.01)


@pytest.mark.parametrize("decision", ["approved", "rejected"])
def test_a_decision_follows_its_resources_through_new_tags_and_a_redelivery(tmp_path, decision):
    def deliver(month, name, *tags, **columns):
        rows = (
            month(environment=tag, ResourceId=f"i-{at}", cost=24, **columns) for at, tag in enumerate(tags)
        )
        office.write(f"bundles/cloud/{name}.csv", as_csv([row for each in rows for row in each]))
        office.run()
        return [each for each in office.packet("cloud")["proposals"] if each["kind"] == "off-hours"]

    office = Office(tmp_path)
    (offered,) = deliver(september, "2026-09", "dev", "dev")
    office.judge(offered, decision)
    for found in (
        deliver(september, "2026-09", "development", "development"),
        deliver(october, "2026-10", "dev", "test", ChargeDescription=CHEAPER),
    ):
        assert [(each["id"], each["state"]) for each in found] == [(offered["id"], decision)]
        assert "shrunk" not in [flag["kind"] for flag in found[0]["flags"]]
