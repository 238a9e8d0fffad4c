"""Scales on a total, amounts that recur, and refunds beside debits."""

import pytest

from tests.baseline.styles import read

ONCE, YEARLY, MONTHLY = ("once", 1), ("yearly", 1), ("yearly", 12)
MIXED = "Item,Amount,Frequency\nRent,100,Monthly\nAudit,900,Yearly\nDesks,450,One-off"
PERIODS = {
    "a monthly header": ("Item,Monthly cost\nRent,100\nPower,35\nTotal,135", [MONTHLY] * 2),
    "a yearly header": ("Item,Annual cost\nRent,100\nPower,35", [YEARLY] * 2),
    "a header with per": ("Item,Cost per month\nRent,100\nPower,35", [MONTHLY] * 2),
    "a header with a slash": ("Tekst;Kr/mnd\nLeie;100\nStrøm;35", [MONTHLY] * 2),
    "a header that is only a period": ("Item,Monthly\nRent,100\nPower,35", [MONTHLY] * 2),
    "a month beside its year": ("Item,Monthly cost,Annual cost\nRent,100,1200\nPower,35,420", [YEARLY] * 2),
    "sections whose totals give their periods": (
        "Item,Amount\nRent,100\nPower,35\nTotal per month,135\nDesks,450\nSign,20\nTotal one-off costs,470",
        [MONTHLY, MONTHLY, ONCE, ONCE],
    ),
    "a period in a remark": ("Item,Amount,Notes\nRent,100,\nPower,35,monthly", [ONCE] * 2),
    "a frequency column": (MIXED, [MONTHLY, YEARLY, ONCE]),
    "frequencies under any header": (
        "Bezeichnung;Betrag;Art\nMiete;100;monatlich\nWartung;70;vierteljährlich\nTische;450;einmalig",
        [MONTHLY, ("yearly", 4), ONCE],
    ),
    "yearly amounts that are billed monthly": (
        "Item,Billing,Annual cost\nRent,Monthly,1200\nAudit,Annual,900",
        [YEARLY] * 2,
    ),
    "seats at a monthly price": (
        "Item,Seats,Price per month,Total\nCRM,12,30,360\nChat,24,8,192",
        [MONTHLY] * 2,
    ),
    "months at a monthly price": (
        "Item,Months,Cost per month,Total\nCrane,5,300,1500\nHut,8,40,320",
        [ONCE] * 2,
    ),
    "a unit of months": (
        "Item,Qty,Unit,Monthly rate,Amount\nCrane,5,month,300,1500\nHut,8,month,40,320",
        [ONCE] * 2,
    ),
    "seats and months": (
        "Item,Qty,Monthly price,Months,Total\nCRM,5,30,6,900\nChat,7,8,3,168\nMail,4,9,18,648",
        [ONCE] * 3,
    ),
    "one month of something monthly": (
        "Item,Qty,Unit,Price,Amount,Frequency\nHost,1,month,80,80,monthly\nCRM,5,seat,30,150,monthly",
        [MONTHLY] * 2,
    ),
    "frequencies that only look known": (
        "Item,Amount,Period\nRent,100,month\nWater,35,bi-monthly\nRoof,900,5-yearly",
        [MONTHLY, ONCE, ONCE],
    ),
    "a row for each month": ("Month,Item,Monthly cost\nJan,Rent,100\nFeb,Power,35", [ONCE] * 2),
    "payments on their dates": (
        "Date,Item,Amount,Frequency\n2024-01-15,Rent,100,Monthly\n2024-02-15,Rent,100,Monthly",
        [ONCE] * 2,
    ),
}


def periods(baseline):
    assert baseline.questions == ()
    return [(line.per, line.to_year) for line in baseline.lines]


def answer(keys):
    return f"---\ntype: costs\nfile: costs.csv\n{keys}\n---\n"


def answered(text):
    (question,) = read({"costs.csv": text}).questions
    return [read({"costs.csv": text, "answer.md": choice.concept}) for choice in question.candidates]


@pytest.mark.parametrize(("text", "expected"), PERIODS.values(), ids=PERIODS)
def test_a_table_says_how_often_its_amounts_fall_due(text, expected):
    assert periods(read({"costs.csv": text})) == expected


def test_totals_stay_as_stated_and_a_notice_gives_the_year():
    baseline = read({"costs.csv": MIXED})
    assert (baseline.total, baseline.totals) == (None, {"yearly": 1000, "once": 450})
    assert "2,100 a year" in baseline.notices[0].message


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("recurs: once", [ONCE] * 3),
        ("recurs: yearly", [MONTHLY, YEARLY, YEARLY]),
        ("recurs: yearly\ncolumns: {frequency: none}", [YEARLY] * 3),
    ],
)
def test_an_answer_wins_over_the_frequency_column(keys, expected):
    assert periods(read({"costs.csv": MIXED, "answer.md": answer(keys)})) == expected


def test_twelve_at_a_monthly_price_is_a_question():
    both = answered("Item,Qty,Monthly price,Total\nCleaning,12,30,360\nGuard,24,8,192")
    assert list(map(periods, both)) == [[ONCE] * 2, [MONTHLY] * 2]


def test_a_monthly_cost_beside_months_is_a_question():
    ending, lasting = answered("Item,Monthly cost,Months\nCrane,300,5\nHut,40,8")
    assert (ending.total, periods(ending)) == (1820, [ONCE] * 2)
    assert (lasting.total, periods(lasting)) == (340, [MONTHLY] * 2)


def test_a_column_that_is_a_year_of_another_is_not_scaled_again():
    each, whole = answered("Item,Frequency,Cost,Total\nCRM,Monthly,30,360\nChat,Yearly,400,400")
    assert (periods(each), periods(whole)) == ([MONTHLY, YEARLY], [YEARLY] * 2)


def test_raw_cells_are_kept_far_down_a_long_table():
    text = "Item,Amount\n" + "".join(f"Part {at},{at * at}.50\n" for at in range(1, 1202))
    (account,) = read({"costs.csv": text}).accounts
    cells = next(use.cells for use in account.columns if use.role == "amount")
    assert [cells[at] for at in (1200, 0, 500, 499)] == ["1442401.50", "1.50", "251001.50", "250000.50"]


def test_a_set_up_fee_beside_a_monthly_one_is_not_passed_over():
    both = answered("Item,Setup,Monthly\nCRM,5000,300\nPhones,1200,80")[0]
    assert [line.cost for line in both.lines] == [5000, 3600, 1200, 960]


def test_an_amount_may_state_its_own_period():
    baseline = read({"costs.csv": "Service,Cost\nHosting,$20/month\nDomain,12 $ / year\nLogo,$300"})
    assert periods(baseline) == [MONTHLY, ("yearly", 1), ONCE]
    assert [line.cost for line in baseline.lines] == [240, 12, 300]
    assert periods(read({"costs.csv": "Item,Monthly cost\nMail,$10\nDomain,$120/year"})) == [
        MONTHLY,
        ("yearly", 1),
    ]


def test_a_sum_of_columns_keeps_the_period_of_each():
    text = "Item,One-off cost,Monthly cost\nDesks,450,\nRent,,100\nPower,,35"
    assert periods(answered(text)[0]) == [ONCE, MONTHLY, MONTHLY]
    both = answered(text + "\nPhones,1200,80")[0]
    assert periods(both)[3:] == [ONCE, MONTHLY] and [line.amount for line in both.lines[3:]] == [1200, 80]
    assert "come to 2,580 a year" in both.notices[0].message


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Rent,12\nPower,5\nTotal (in thousands),17", 17_000),
        ("Rent,12\nPower,5\nSum MNOK,17", 17_000_000),
        ("Rent,12\nPower,5\nSum,17 MNOK", 17_000_000),
        ("Rent,12\nPower,5\nTotal (£000),18", 17_000),
        ("Rent,12000000\nPower,5000000\nSum MNOK,17", 17_000_000),
        ("Rent,12000000\nPower,5000000\nSum,17 MNOK", 17_000_000),
        ("Rent,12\nPower,5\nTotal Mill Lane,17", 17),
    ],
)
def test_a_scale_on_the_total_reaches_the_rows_that_add_up_to_it(rows, total):
    assert read({"costs.csv": f"Item,Amount\n{rows}"}).total == total


def test_a_scale_on_only_one_subtotal_is_a_question():
    text = "Item,Amount\nRoad,12\nBridge,5\nSum MNOK,17\nSigns,4000\nPaint,300\nSum NOK,4300"
    assert [each.total for each in answered(text)] == [4317, 4317e6]


@pytest.mark.parametrize(
    "text",
    [
        "Description,Debit,Credit\nRent,1000,\nPaper,250,\nRefund of paper,,50",
        "Description,Debit,Credit\nRent,1000,0\nPaper,250,0\nPaper,0,-50\nTotal,1250,-50",
        "Description,Amount,Refund amount\nRent,1000,\nPaper,250,\nPallets,,50",
        "Bezeichnung;Soll;Haben\nMiete;1.000,00;\nPapier;250,00;\nGutschrift;;50,00\nSumme;1.250,00;50,00",
    ],
)
def test_refunds_in_a_credit_column_lower_the_total(text):
    baseline = read({"costs.csv": text})
    assert [line.amount for line in baseline.lines] == [1000, 250, -50]
    assert ["refunds" in notice.message for notice in baseline.notices] == [True]


def test_credits_that_may_be_income_are_a_question():
    text = "Description,Debit,Credit,Balance\nRent,1000,,4000\nPaper,250,,3750\nCustomer,,400,4150"
    assert [each.total for each in answered(text)] == [850, 1250]
