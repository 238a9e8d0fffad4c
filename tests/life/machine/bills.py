"""The life of a folder that receives bills: new months, re-deliveries, copies, and verdicts in between."""

import gzip
import itertools
import tempfile

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize

from harness.office import Office, note
from tests.life.machine.life import catalogue, numbers, one_of, pick, step

ITEMS = {"Plastic pipe": 4000, "Steel beam": 9000, "Timber deck": 2000}
SPELLINGS = ("{0}-{1:02}-{2:02}", "{2:02}/{1:02}/{0}", "{2}.{1}.{0}")
HEADERS = (
    "Date,Supplier,Invoice no,Description,Amount",
    "Payment date,Vendor,Reference,Details, Net amount ",
)


class Bills(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self._folder = tempfile.TemporaryDirectory()
        self.office = Office(f"{self._folder.name}/workspace")
        self._serial = itertools.count(1)
        self.months = {}
        """What each month's latest delivery says, by item."""
        self.versions, self.decided = {}, {}

    @initialize(yearly=st.booleans())
    def begin(self, yearly):
        self.office.settings(minimum_saving=0)
        self.office.write("shared/catalogue/ours.yaml", catalogue())
        self.office.write("bundles/p/project.md", note("project", **{"recurs": "yearly"} if yearly else {}))
        self._deliver(0, dict(ITEMS))
        self.settle()

    def teardown(self):
        self._folder.cleanup()

    def settle(self):
        self.office.run()
        packet = self.office.packet("p")
        baseline, shown = packet["baseline"], {each["id"]: each for each in packet["proposals"]}
        assert not baseline["questions"], baseline["questions"]
        billed = {self._name(month): sum(items.values()) for month, items in self.months.items()}
        assert baseline["by_month"] == billed
        assert baseline["total"] == sum(billed.values())
        if 1 < len(billed) <= 12:
            assert baseline["yearly_cost"] == pytest.approx(baseline["total"] * 12 / len(billed), abs=0.01)
        for id, state in self.decided.values():
            assert shown[id]["state"] == state, f"{id} was {state}"
        offered = {each["kind"] for each in self._open()}
        assert offered == {"thinner-pipes", "lighter-steel"} - self.decided.keys()

    @step(change=st.integers(-3, 3), style=numbers, packed=st.booleans())
    def new_month(self, change, style, packed):
        items = {item: amount * (100 + change) // 100 for item, amount in ITEMS.items()}
        self._deliver(max(self.months) + 1, items, style, packed)

    @step(month=numbers, item=one_of(*ITEMS), style=numbers)
    def deliver_again(self, month, item, style):
        month = pick(list(self.months), month)
        self._deliver(month, {**self.months[month], item: ITEMS[item] + next(self._serial)}, style)

    @step(file=numbers)
    def copy_a_file(self, file):
        file = pick(sorted((self.office.root / "bundles/p").glob("*.csv")), file)
        self.office.write(
            file.with_stem(f"{file.stem.partition(' (')[0]} ({next(self._serial)})"), file.read_bytes()
        )

    @step(
        lambda life: life._open(), offer=numbers, decision=one_of("approved", "rejected"), late=st.booleans()
    )
    def decide(self, offer, decision, late):
        """A late verdict is on the packet of the month before."""
        offer = pick(self._open(), offer)
        if late and (len(self.months) > 1 or decision == "rejected"):
            self._deliver(max(self.months) + 1, dict(ITEMS))
            self.office.run()
        assert self.office.judge(offer, decision) == ("promoted" if decision == "approved" else "recorded")
        self.decided[offer["kind"]] = offer["id"], decision

    def _open(self):
        return [each for each in self.office.proposals("p") if each["basis"] != "suspected"]

    def _name(self, month):
        return f"{2025 + month // 12}-{month % 12 + 1:02}"

    def _deliver(self, month, items, style=0, packed=False):
        self.months[month], self.versions[month] = items, self.versions.get(month, 0) + 1
        day = pick(SPELLINGS, style).format(2025 + month // 12, month % 12 + 1, 5)
        rows = (
            f"{day},{item[:5]} Ltd,{month + 1}00{at},{item},{items[item]}\n" for at, item in enumerate(items)
        )
        text = f"{pick(HEADERS, style)}\n{''.join(rows)}".encode()
        name = f"bundles/p/{self._name(month)} v{self.versions[month]}.csv"
        self.office.write(name + ".gz" * packed, gzip.compress(text) if packed else text)
