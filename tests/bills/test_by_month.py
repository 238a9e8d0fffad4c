"""Tables with a column for each month."""

import pytest

import savefold
from savefold import read_costs as read

ROWS = "10012,100,110,120\n10013,50,50,60\n"
USE = "10012,900,950,990\n10013,400,410,420\n"
BARE = f"Meter,Jan,Feb,Mar\n{ROWS}"
MONTHS = {"2026-01": 150, "2026-02": 160, "2026-03": 180}


def files(text, name="2026.csv"):
    return {name: text.encode()}


def by_month(baseline):
    assert not baseline.questions
    months = sorted({f"{row.date:%Y-%m}" for row in baseline.rows})
    return {
        month: sum(row.amount for row in baseline.rows if f"{row.date:%Y-%m}" == month) for month in months
    }


@pytest.mark.parametrize(
    "given",
    [
        files(f"Meter,Jan-26,Feb-26,Mar-26\n{ROWS}", "a.csv"),
        files(f"Meter,202601,202602,202603\n{ROWS}", "a.csv"),
        files(f"Meter,1/1/2026,2/1/2026,3/1/2026\n{ROWS}", "a.csv"),
        files(f"Power 2026\n{BARE}Sum,150,160,180\n", "a.csv"),
        files("Year,Meter,Jan,Feb,Mar\n" + ROWS.replace("1001", "2026,1001"), "a.csv"),
        files("Supplier,Jan,Feb,Mar,Apr,Total\nAcme,100,110,120,0,330\nBolt,50,50,60,0,160\n"),
        files(f"Power 2026\nMeter,Jan,Feb,Mar\nBuilding 2010,,,\n{ROWS}", "a.csv"),
        files(f"kWh\nMeter,Jan,Feb,Mar\n{USE}\nCost\n{BARE}"),
        files(
            "Meter,Measure,Jan,Feb,Mar\n"
            + USE.replace("2,", "2,kWh,").replace("3,", "3,kWh,")
            + ROWS.replace("2,", "2,Cost,").replace("3,", "3,Cost,")
        ),
    ],
    ids=[
        "short",
        "figures",
        "first days",
        "title",
        "year column",
        "to come",
        "a number in a heading",
        "section of use",
        "rows of use",
    ],
)
def test_each_cell_is_a_dated_row(given):
    baseline = read(given)
    assert (by_month(baseline), baseline.yearly_cost, len(baseline.lines)) == (MONTHS, 1960, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Meter,Jan,Feb,Mar,Total\n10012,100,110,120,350\n10013,50,50,60,160\n", "add up to 330"),
        ("Meter,Jan,Feb,Mar,Total\n10012,150,160,180,490\n10013,,,,75\n", "says 75"),
        (f"{BARE}Total,150,160,199\n", "too high"),
        ("Cumulative spend\nMeter,Jan,Feb,Mar\n10012,150,160,180\n", "running totals"),
        (
            "Meter,Jan Plan,Jan Actual,Feb Plan,Feb Actual,Mar Plan,Mar Actual\n10012,9,150,9,160,9,180\n",
            "plan and actual",
        ),
    ],
    ids=["total", "total alone", "total row", "running", "plan"],
)
def test_a_doubt_is_a_question_with_an_answer_that_keeps_the_months(text, cause):
    (question,) = read(files(text)).questions
    answer = next(each.concept for each in question.candidates if each.total == 490)
    assert cause in question.message
    assert by_month(read(files(text) | {"answer.md": answer.encode()})) == MONTHS


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (files(BARE, "a.csv"), "no year"),
        (files(BARE.replace("Jan,Feb,Mar", "Oct,Nov,Dec"), "export 2027-01-04.csv"), "no year"),
        (files(BARE.replace("Jan,Feb,Mar", "Nov,Dec,Jan")), "In which year"),
        (files(BARE, "kWh 2026.csv"), "quantities and not money"),
        (files(BARE.replace("110", "1l0")), "cell C2"),
    ],
    ids=["no year", "saved later", "fiscal", "use", "slip"],
)
def test_what_cannot_be_known_is_not_guessed(given, cause):
    (question,) = read(given).questions
    assert cause in question.message


@pytest.mark.parametrize(
    "given",
    [
        files("Item,Jan,Feb,Mar,Total\nGround,300,,,300\nWalls,,90,50,140\nRoof,,,50,50\n"),
        files("Item,Nov,Dec,Jan,Total\nRent,100,110,120,330\nPower,50,50,60,160\n", "budget 2026.csv"),
        files(
            "Supplier,Jan,Feb,Mar,Total\nAcme,100,110,120,330\nBolt,50,50,60,160\n",
            "payment schedule 2026.csv",
        ),
    ],
    ids=["phases", "budget", "payments to come"],
)
def test_an_estimate_that_is_spread_over_months_is_no_series(given):
    baseline = read(given)
    assert (baseline.total, baseline.series) == (490, None)
    once = f"---\ntype: costs\nfile: {next(iter(given))}\nrecurs: once\n---\n"
    assert read(given | {"once.md": once.encode()}).by_id.keys() == baseline.by_id.keys()


@pytest.mark.parametrize(
    "text",
    [
        "Item,Jan,Feb,Mar,Total\nDesign,140,100,20,260\nGround,10,60,160,230\n",
        "Item,Jan,Feb,Mar\nDesign,150,110,120\nGround,,50,60\n",
        "Supplier,Jan,Feb,Mar\nAcme,150,160,\nBolt,,,180\n",
        "Item,Month,Amount\nGround,2026-01,150\nGround,2026-02,100\nGround,2026-03,20\n"
        "Walls,2026-02,60\nWalls,2026-03,160\n",
    ],
    ids=["leaps", "a late start", "suppliers", "a row for each month"],
)
def test_months_that_may_be_bills_or_phases_get_no_yearly_cost_until_a_person_says_so(text):
    (question,) = read(files(text)).questions
    bills, phases = (read(files(text) | {"answer.md": each.concept.encode()}) for each in question.candidates)
    assert (bills.total, bills.yearly_cost, by_month(bills)) == (490, 1960, MONTHS)
    assert (phases.total, phases.yearly_cost, phases.questions) == (490, None, ())


JOB = {"Dig": (200, 150, 0, 0), "Pipes": (0, 400, 420, 90), "Paving": (0, 0, 60, 300), "Site hut": (20,) * 4}


def wide(rows, head="Item", months=4):
    lines = [[head, *("Jan", "Feb", "Mar", "Apr")[:months]], *([k, *v[:months]] for k, v in rows.items())]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def long(rows, head="Item"):
    cells = [f"{k},2026-0{at},{x}\n" for k, own in rows.items() for at, x in enumerate(own, 1) if x]
    return f"{head},Month,Amount\n{''.join(cells)}"


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        (files(wide(JOB), "water main 2026.csv"), True),
        (files(long(JOB, "Supplier")), True),
        (files(wide({"Acme": (20, 60, 100, 40), "Bolt": (5, 9, 20, 20)}, "Supplier")), True),
        (files(wide({"School": (90, 100, 70, 30), "Hall": (45, 50, 30, 10)}), "gas 2026.csv"), False),
        (files(wide({"Acme": (90, 20, 100, 40), "Bolt": (50, 9, 20, 70)}, "Supplier")), False),
        (files(long({"Acme": (90, 90, 0, 0), "Bolt": (0, 0, 80, 80)}, "Supplier")), False),
        (files(long({"Acme": (900, 900, 900, 300), "Bolt": (80,) * 4}, "Supplier")), False),
        (files(wide({"Acme": (20, 150, 200, 30), "Huts": (2,) * 4}, "Supplier")), True),
    ],
    ids=["water main", "contractors", "filled", "winter", "purchases", "new supplier", "a saving", "one job"],
)
def test_a_supplier_or_a_supplys_name_does_not_make_a_job_yearly(given, asked):
    baseline = read(given)
    assert ["paid once" in each.message for each in baseline.questions] == [True] * asked
    assert (baseline.yearly_cost is None) == asked


def test_each_of_two_jobs_in_one_folder_is_asked_about():
    given = files(wide(JOB), "water main 2026.csv")
    given |= files(wide({"Trench": (50, 200, 40, 0), "Welding": (0, 30, 300, 0)}), "gas main 2026.csv")
    once = {f"{at}.md": each.candidates[1].concept.encode() for at, each in enumerate(read(given).questions)}
    baseline = read(given | once)
    assert (len(once), baseline.total, baseline.yearly_cost, baseline.questions) == (2, 2320, None, ())


@pytest.mark.parametrize("name", ["2026.csv", "no year.csv"])
def test_the_answer_that_adds_the_months_up_takes_in_later_ones(name):
    (question,) = read(files(wide(JOB, months=3), name)).questions
    answer = next(each.concept for each in question.candidates if each.total == 1290)
    grown = read(files(wide(JOB), name) | {"answer.md": answer.encode()})
    assert (grown.total, grown.yearly_cost, grown.questions) == (1700, None, ())


def test_items_that_run_on_steadily_are_bills_without_a_question():
    assert by_month(read(files("Item,Jan,Feb,Mar\nRent,100,110,120\nPhones,50,50,60\n"))) == MONTHS


@pytest.mark.parametrize("word", ["", "Power "])
def test_headings_give_their_rows_a_year(word):
    text = f"Meter,Jan,Feb,Mar\n{word}2025,,,\n{ROWS},,,\n{word}2026,,,\n{ROWS}"
    assert by_month(read(files(text, "a.csv"))) == MONTHS | {f"2025{m[4:]}": MONTHS[m] for m in MONTHS}


def test_a_column_of_years_does_not_say_whether_a_fiscal_year_begins_or_ends_in_them():
    given = files("Year,Meter,Nov,Dec,Jan\n2025,10012,1,2,3\n2026,10012,4,5,6\n", "a.csv")
    (question,) = read(given).questions
    answered = (read(given | {"answer.md": each.concept.encode()}) for each in question.candidates)
    spans = [(min(months), max(months)) for months in map(by_month, answered)]
    assert spans == [("2024-11", "2026-01"), ("2025-11", "2027-01")]


def test_years_and_later_deliveries_make_one_series_with_the_lines_of_a_long_table():
    earlier = files(f"Meter,Oct,Nov,Dec\n{ROWS}", "2025.csv") | files(
        "Meter,Jan,Feb,Mar\n10012,100\n10013,50\n"
    )
    baseline = read(earlier | files(BARE, "2026 (1).csv"))
    long = read(
        files("Meter,Month,Cost\n" + "".join(f"1001{n},{month},9\n" for n in (2, 3) for month in MONTHS))
    )
    assert (baseline.total, baseline.yearly_cost) == (980, 1960)
    assert {line.id for line in baseline.lines} == {line.id for line in long.lines}


def test_use_beside_each_months_cost_shows_an_idle_meter():
    text = ",Jan,,Feb,,Mar,\nMeter,kWh,Cost,kWh,Cost,kWh,Cost\n"
    text += "10012,900,100,950,110,990,120\n10013,0,50,0,50,0,50\n"
    (proposal,) = savefold.analyse(files(text)).proposals
    assert (proposal.kind, proposal.saving.p50) == ("paid-for-no-use", 600)
