"""A line that ends: what may be proposed on it, and what does not take its place."""

import json

import pytest

from harness.office import command, measure
from tests.bills.test_yearly_cost import ledger, month, payments, yearly


@pytest.mark.parametrize(("later", "expected"), [("Power", 2640), ("Natural gas", 1320)])
def test_another_supply_is_no_new_wording(later, expected):
    files = {f"a {month(at)}.csv": ledger(at, ("", "Gas", 110)) for at in (1, 2, 3)}
    files |= {f"b {month(at)}.csv": ledger(at, ("", later, 110)) for at in (4, 5, 6)}
    assert yearly(files) == expected


def test_a_persons_measure_says_when_its_line_is_no_longer_billed(office):
    def flags_after(count):
        for name, text in payments(count, "Plastic pipe", dict.fromkeys(range(1, 5), 4000)).items():
            office.write(f"bundles/p/{name}", text)
        office.run()
        return [flag["kind"] for each in office.proposals("p") for flag in each["flags"]]

    flags_after(4)
    _, printed = command("inspect", office.root / "bundles/p", "--json")
    (line,) = (x["id"] for x in json.loads(printed)["series_lines"] if "pipe" in x["description"])
    office.write("bundles/p/less.md", measure("Less pipe", line, lever="price"))
    assert flags_after(4) == []
    assert flags_after(8) == ["stopped"]
