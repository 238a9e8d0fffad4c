import json
import re

import pytest

import savefold
from harness.office import measure, note, reported

WINTER = (3, 3, 2, 1.5, 1, 1, 1, 1, 1, 1.5, 2, 3)


class Bills:
    """A folder that receives one file a month, from January 2023."""

    def __init__(self, office):
        self.office, self.months = office, 0

    def deliver(self, *months):
        """Each month is what Acme's hosting cost, or its rows as supplier, description and amount."""
        for rows in months:
            name = f"{2023 + self.months // 12}-{self.months % 12 + 1:02}"
            rows = rows if isinstance(rows, list) else [("Acme", "Hosting", rows)]
            text = "date,supplier,invoice,description,amount\n" + "".join(
                f"{name}-{14 + at},{supplier},{self.months + 10}{at},{what},{amount}\n"
                for at, (supplier, what, amount) in enumerate([*rows, ("Bolt", "Phones", 300)])
            )
            self.office.write(f"bundles/p/{name}.csv", text)
            self.months += 1
        self.office.run()

    def approve(self, title="Less", reduction=0.2, lever="quantity"):
        files = {file.name: file.read_bytes() for file in (self.office.root / "bundles/p").glob("*.csv")}
        line = next(line for line in savefold.read_costs(files).lines if "Hosting" in line.description)
        self.office.write(f"bundles/p/{title}.md", measure(title, line.id, reduction, lever))
        self.office.run()
        assert self.office.judge(self.proposal(title)) == "promoted"

    def proposal(self, title="Less"):
        return self.office.proposal(title, "p")

    def flags(self):
        return [flag["kind"] for flag in self.proposal()["flags"]]


@pytest.fixture
def bills(office):
    return Bills(office)


def test_later_bills_measure_a_saving_and_a_name_confirms_it(bills, office):
    bills.deliver(1000, 1000, 1000)
    bills.approve()
    assert bills.proposal()["measured"] is None
    bills.deliver(760, 740)
    proposal = bills.proposal()
    assert (proposal["measured"], proposal["state"], proposal["flags"]) == (3000, "approved", [])
    assert [row["after"] for row in proposal["comparison"]["rows"]] == [760, 740]
    assert not office.packet("p")["totals"]["realised"]
    assert re.search(r'"measured":"3\s000"', (office.root / "outbox/p/packet.html").read_text())
    assert "(1 - 1,500.00 / 2,000.00) x 12,000.00" in (office.root / "outbox/p/packet.md").read_text()

    template = office.root / f"outbox/p/verdict-templates/{proposal['id']}.json"
    office.write("inbox/done.json", json.dumps({**json.loads(template.read_text()), "expert": "Ann"}))
    office.run()
    assert office.packet("p")["totals"]["realised"] == {"yearly": 3000}
    assert not template.exists()


def test_the_command_confirms_what_was_measured(bills, office):
    bills.deliver(1000, 1000)
    bills.approve()
    bills.deliver(800)
    assert reported("verdict", bills.proposal()["id"], "realised", "--root", office.root)[0] == 0
    office.run()
    assert bills.proposal()["realised_saving"] == 2400


@pytest.mark.parametrize(("later", "measured"), [(1000, 0), (1100, -1200)])
def test_a_saving_that_has_not_appeared_is_said_to(bills, office, later, measured):
    bills.deliver(1000, 1000, 1000)
    bills.approve()
    bills.deliver(later)
    assert bills.proposal()["measured"] == measured and bills.flags() == ["absent"]
    assert any("has not appeared" in each["message"] for each in office.packet("p")["baseline"]["notices"])


def test_a_loss_that_is_larger_than_the_line_can_still_be_confirmed(bills, office):
    bills.deliver(1000, 1000)
    bills.approve()
    bills.deliver(2500)
    proposal = bills.proposal()
    assert "= -18,000.00" in proposal["comparison"]["workings"]
    assert office.judge(proposal, "realised", saving=proposal["measured"]) == "recorded"


@pytest.mark.parametrize(("share", "measured"), [(1, 0), (0.8, 4200)])
def test_a_month_is_compared_with_its_own_season(bills, share, measured):
    bills.deliver(*(1000 * WINTER[n % 12] for n in range(16)))
    bills.approve()
    bills.deliver(*[1000 * share] * 3)
    assert bills.proposal()["measured"] == measured


def test_a_line_that_fell_because_the_measure_worked_is_not_a_shrunk_approval(bills):
    bills.deliver(1000, 1000)
    bills.approve(reduction=0.3)
    bills.deliver(*[[]] * 12)
    assert bills.proposal()["measured"] == 12_000 and not bills.flags()


def test_a_cost_that_moved_to_another_supplier_is_not_saved(bills):
    bills.deliver(1000, 1000)
    bills.approve(lever="price")
    bills.deliver([("Crown", "Hosting", 850)])
    assert bills.proposal()["measured"] == 1800


def test_a_quarterly_bill_is_not_saved_in_the_months_between(bills):
    bills.deliver([], [], 3000, [], [], 3000)
    bills.approve()
    bills.deliver([], [])
    assert bills.proposal()["measured"] is None
    bills.deliver(2400)
    assert bills.proposal()["measured"] == 2400


@pytest.mark.parametrize(
    ("later", "measured"),
    [
        ([[]], None),
        ([[], []], None),
        ([[], [], []], 12_000),
        ([800, []], 2400),
        ([1000, [], 1000], 0),
        ([[], 2000], 0),
        ([[], 1600], 2400),
    ],
)
def test_a_bill_that_is_late_or_lost_is_not_saved(bills, later, measured):
    bills.deliver(1000, 1000, 1000)
    bills.approve()
    bills.deliver(*later)
    assert bills.proposal()["measured"] == measured


def test_a_late_quarterly_bill_is_waited_for(bills):
    bills.deliver([], [], 3000, [], [], 3000)
    bills.approve()
    bills.deliver([], [], [])
    assert bills.proposal()["measured"] is None
    bills.deliver(2400)
    assert bills.proposal()["measured"] == 2400
    assert "late or lost in 2023-09" in bills.proposal()["comparison"]["workings"]


def test_a_line_that_was_to_end_is_saved_by_its_first_month_without_a_bill(office):
    rows = [
        f"{meter},2023-{month:02},{use},200\n"
        for month in range(1, 13)
        for meter, use in (("A101", 0), ("B202", 900))
    ]
    office.write("bundles/p/2023.csv", "Meter,Month,kWh,Cost\n" + "".join(rows))
    office.run()
    (idle,) = office.proposals("p")
    assert office.judge(idle) == "promoted"
    office.write("bundles/p/2024.csv", "Meter,Month,kWh,Cost\nB202,2024-01,900,200\n")
    office.run()
    assert office.proposal(idle["title"], "p")["measured"] == 2400


def test_months_without_a_bill_count_for_a_line_that_has_always_had_them(bills):
    bills.deliver(1200, 1200, [], 1200)
    bills.approve()
    bills.deliver(960, [], 960, 960)
    assert bills.proposal()["measured"] == 2160


def test_two_measures_on_one_line_share_what_it_fell(bills):
    bills.deliver(1000, 1000)
    bills.approve("Less", 0.2)
    bills.approve("Cheaper", 0.1, "price")
    bills.deliver(700)
    assert [bills.proposal(title)["measured"] for title in ("Less", "Cheaper")] == [2400, 1200]


def test_an_approval_on_the_first_month_is_measured_by_the_second(bills, office):
    bills.deliver(1000)
    bills.approve()
    bills.deliver(750)
    assert (bills.proposal()["measured"], bills.proposal()["saving"]["per"]) == (250, "once")


@pytest.mark.parametrize("usual", [6, 10, 21])
def test_a_jump_that_is_put_right_is_measured_from_its_height(bills, office, usual):
    bills.deliver(*[1000] * usual, 1500, 1500, 1500)
    (jump,) = office.proposals("p")
    assert office.judge(jump) == "promoted"
    bills.deliver(1000, 1000)
    assert bills.proposal(jump["title"])["measured"] == jump["saving"]["p50"] == 6000


@pytest.mark.parametrize(
    ("usual", "later", "word"),
    [(4, 1000, "Has appeared"), (16, 1000, "Has appeared"), (4, 1600, "Has not appeared")],
)
def test_a_jump_does_not_widen_its_own_margin(bills, office, usual, later, word):
    bills.deliver(*[960, 1040, 1010, 980] * (usual // 4), 1650, 1540, 1620, 1580)
    (jump,) = office.proposals("p")
    assert office.judge(jump) == "promoted"
    bills.deliver(later + 30, later - 20)
    assert said(office) == word


def test_a_repeated_payment_is_measured_by_its_credit(bills, office):
    bills.deliver(1000, [("Acme", "Hosting", 1000), *[("Crown", "Pump", 700)] * 2])
    (repeat,) = office.proposals("p")
    office.judge(repeat)
    bills.deliver(1000, 1000)
    assert bills.proposal(repeat["title"])["measured"] is None
    bills.deliver(1000)
    assert bills.proposal(repeat["title"])["measured"] == 0
    bills.deliver([("Acme", "Hosting", 1000), ("Crown Ltd", "Credit note", -700)])
    assert bills.proposal(repeat["title"])["measured"] == 700


def test_what_was_measured_stands_while_the_project_has_questions_or_is_closed(bills, office):
    bills.deliver(1000, 1000)
    bills.approve()
    bills.deliver(800)
    office.write("bundles/p/project.md", "---\ntype: project\ncurrency: [\n---\n")
    office.run()
    assert office.packet("p")["status"] == "needs_input" and bills.proposal()["measured"] == 2400
    office.write("bundles/p/project.md", note("project", stage="closed"))
    office.run()
    assert bills.proposal()["measured"] == 2400


def test_the_months_before_the_work_was_done_do_not_thin_out_a_saving(bills):
    bills.deliver(1000, 1000, 1000)
    bills.approve()
    bills.deliver(1000, 800)
    assert bills.proposal()["measured"] == 1200
    bills.deliver(800)
    assert bills.proposal()["measured"] == 2400
    assert "began in 2023-05" in bills.proposal()["comparison"]["workings"]


def test_a_meter_that_is_replaced_has_not_been_saved(office):
    def deliver(month, meter, cost):
        rows = f"{meter},2023-{month:02},{cost * 5},{cost}\nK2002,2023-{month:02},900,200\n"
        office.write(f"bundles/p/{month}.csv", "Meter,Month,kWh,Cost\n" + rows)

    for month in (1, 2):
        deliver(month, "A1001", 1000)
    files = {file.name: file.read_bytes() for file in (office.root / "bundles/p").iterdir()}
    line = next(line for line in savefold.read_costs(files).lines if "A1001" in line.description)
    office.write("bundles/p/less.md", measure("Less", line.id, 0.2, "quantity"))
    office.run()
    assert office.judge(office.proposal("Less", "p")) == "promoted"
    deliver(3, "B7007", 800)
    office.run()
    assert office.proposal("Less", "p")["measured"] == 2400


def said(office):
    """What the packet says of the one outcome that is to be confirmed."""
    text = (office.root / "outbox/p/packet.md").read_text()
    (found,) = re.findall(r"\| (Has appeared|Has not appeared|The bills cannot tell)", text)
    return found


@pytest.mark.parametrize(
    ("later", "word"), [(900, "The bills cannot tell"), (700, "Has appeared"), (1100, "Has not appeared")]
)
def test_a_fall_within_the_usual_scatter_is_not_said_to_be_a_saving(bills, office, later, word):
    bills.deliver(900, 1100, 1000, 1100, 900)
    bills.approve()
    bills.deliver(later)
    assert said(office) == word
    assert bills.proposal()["comparison"]["margin"] == pytest.approx(2 * 0.1 * 12_000, rel=0.01)


def test_a_rise_that_passes_is_not_said_to_be_a_saving(bills, office):
    bills.deliver(*[1000] * 21, 1250, 1250, 1250)
    bills.approve()
    bills.deliver(*[1020] * 6)
    comparison = bills.proposal()["comparison"]
    assert (comparison["before"], said(office)) == ("Before, scaled", "The bills cannot tell")
    assert "those earlier months cost 6,000.00" in comparison["workings"]


def meter_bills(office, rows):
    """Each month's use and cost, from January 2023."""
    lines = (f"A1001,{2023 + n // 12}-{n % 12 + 1:02},{use},{cost}\n" for n, (use, cost) in enumerate(rows))
    text = "Meter,Month,kWh,Cost\n" + "".join(lines)
    office.write("bundles/p/bills.csv", text)
    office.run()
    return savefold.read_costs({"bills.csv": text.encode()}).lines[0]


@pytest.mark.parametrize(("share", "word"), [(0.8, "Has appeared"), (1, "Has not appeared")])
def test_the_seasons_of_a_single_year_are_not_taken_for_chance(bills, office, share, word):
    bills.deliver(*(1000 * each for each in WINTER))
    bills.approve()
    bills.deliver(3020 * share, 2980 * share, 2010 * share)
    assert said(office) == word


@pytest.mark.parametrize("later", [[940, 975], [1300, 1400, 600, 1120]])
def test_two_months_that_happen_to_agree_do_not_narrow_the_margin(bills, office, later):
    bills.deliver(1000, 1040, 700, 1300, 900, 1200, 800, 1100, 1400, 600, 1000, 1000)
    bills.approve()
    bills.deliver(*later)
    assert said(office) == "The bills cannot tell"


@pytest.mark.parametrize(
    ("later", "word"),
    [
        ([600], "The bills cannot tell"),
        ([800, 600], "The bills cannot tell"),
        ([330, 333], "The bills cannot tell"),
        ([970, 800, 805], "The bills cannot tell"),
        ([800, 805], "Has appeared"),
        ([790, 820], "Has appeared"),
        ([1000, 1005], "Has not appeared"),
    ],
)
def test_a_meters_first_spring_tells_only_if_its_bills_stay_level(office, later, word):
    winter = [(5000, 1000), (5200, 1040), (4900, 980)]
    office.write("bundles/p/less.md", measure("Less", meter_bills(office, winter).id, 0.2, "quantity"))
    office.run()
    assert office.judge(office.proposal("Less", "p")) == "promoted"
    meter_bills(office, [*winter, *((5 * cost, cost) for cost in later)])
    assert said(office) == word


@pytest.mark.parametrize(
    ("costs", "word"),
    [
        ([1000, 1020, 990, 1600, 1630, 1580, 1000, 1010], "Has appeared"),
        ([900, 1000, 1200, 1700, 2000, 1800, 1200, 900], "The bills cannot tell"),
        ([940, 1060, 1010, 1680, 1500, 1620, *[1060, 940, 1010] * 4], "Has appeared"),
    ],
)
def test_a_meters_first_winter_is_not_taken_for_a_jump_that_was_put_right(office, costs, word):
    rows = [(5 * cost, cost) for cost in costs]
    meter_bills(office, rows[:6])
    office.run()
    (jump,) = office.proposals("p")
    assert office.judge(jump) == "promoted"
    meter_bills(office, rows)
    assert said(office) == word


@pytest.mark.parametrize(("cost", "measured"), [(600, 0), (500, 2400)])
def test_a_rise_in_price_is_undone_by_the_price_and_not_by_the_use(office, cost, measured):
    before = [(5000, 1000)] * 6 + [(5000, 1200)] * 3
    meter_bills(office, before)
    (rise,) = office.proposals("p")
    assert office.judge(rise) == "promoted"
    meter_bills(office, [*before, (2500, cost)])
    assert office.proposal(rise["title"], "p")["measured"] == measured
