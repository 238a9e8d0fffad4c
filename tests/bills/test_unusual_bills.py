"""Bills that a plain reading would get wrong, or would ask about."""

import pytest

import savefold
from tests.bills.test_series import LEDGER, ledger, months, read

QUARTER = {f"2026-{month:02}.csv": ledger(month) for month in (1, 2, 3)}


@pytest.mark.parametrize(
    ("name", "text", "february"),
    [
        ("credit note 7.csv", LEDGER + "2026-02-20,Firm 3,C7,Overcharged,17\n", 200),
        (
            "7.csv",
            "CREDIT NOTE\nFor invoice 2003\n\n" + LEDGER + "2026-02-20,Firm 3,C7,Overcharged,17\n",
            200,
        ),
        ("7.csv", LEDGER + "2026-02-20,Firm 3,C7,Credit note for 2003,-17\n", 200),
        ("invoice after credit note.csv", LEDGER + "2026-02-20,Firm 3,C8,Windows,17\n", 234),
    ],
)
def test_a_credit_note_is_taken_off_with_or_without_a_minus(name, text, february):
    assert months({**QUARTER, name: text})["2026-02"] == february


def test_a_ledger_may_mark_its_credit_notes_in_a_column():
    rows = "Supplier,Type,Amount\nAcme,Invoice,410\nAcme,Credit note,30\nBolt,Invoice,12\n"
    assert months({"paid 2026-01.csv": rows}) == {"2026-01": 392}


def test_an_annual_fee_in_a_few_months_of_bills_counts_once():
    fee = "2026-02-20,Aviva,P1,Annual premium,5000\n"
    assert read({**QUARTER, "2026-02.csv": ledger(2) + fee}).yearly_cost == 12 * 217 + 5000
    monthly = {name: text.replace("Cleaning", "Annual contract") for name, text in QUARTER.items()}
    assert read(monthly).yearly_cost == 12 * 217


@pytest.mark.parametrize(
    ("header", "figures"),
    [
        ("Meter,kWh,Standing charge,Total", lambda use: (30, 30 + use)),
        ("Meter,kWh,Net,VAT,Gross", lambda use: (30 + use, 6 + use // 5, 36 + use * 6 // 5)),
        ("Meter,kWh,Rate,Energy charge,Standing charge,Total", lambda use: (0.2, use, 30, 30 + use)),
        ("Meter,kWh,Days,Rate,Amount", lambda use: (31, 0.2, 30 + use)),
        ("Meter,kWh,Current charges,Energy charges,Other charges", lambda use: (30 + use, use, 30)),
        ("Site,kWh,Cost", lambda use: (30 + use,)),
    ],
)
def test_a_bills_whole_cost_and_its_use_are_found_among_its_columns(header, figures):
    rows = (
        f"2026-0{month}-09,{name},{use * 5},{','.join(map(str, figures(use)))}\n"
        for month in (1, 2, 3)
        for name, use in (("North", 200), ("South", 450), ("West", 0))
    )
    packet = savefold.analyse({"bills.csv": f"Date,{header}\n{''.join(rows)}".encode()})
    assert packet.baseline.total == 3 * 740
    assert [(each.kind, each.saving.p50) for each in packet.proposals] == [("paid-for-no-use", 360)]


def test_months_side_by_side_with_equal_figures_are_not_one_month():
    (question,) = read({"fees.csv": "Item,Jan 2026,Feb 2026\nRent,900,900\nPhones,100,100\n"}).questions
    assert question.candidates[0].total == 2000


def sites(uses, prices):
    rows = (
        f"M100{at},{site},2025-{month:02},{used},{used * price}\n"
        for at, (site, price) in enumerate(zip(("Hall", "Pool", "Depot", "School"), prices, strict=True))
        for month, used in enumerate(uses, 1)
    )
    return savefold.analyse({"bills.csv": ("Meter,Site,Month,kWh,Cost\n" + "".join(rows)).encode()}).proposals


def test_meters_at_other_sites_are_peers():
    (dear,) = sites([5000] * 4, (0.2, 0.4, 0.2, 0.2))
    assert (dear.kind, dear.saving.p50) == ("price-above-peers", 12_000) and "Pool" in dear.title


def test_a_first_winter_on_all_meters_is_no_jump():
    assert not sites([5000] * 5 + [9000] * 3, [0.2] * 4)


@pytest.mark.parametrize(
    ("name", "header", "amount"),
    [
        ("credit note 7.csv", "Invoice no,Description,Credit Amount", 17),
        ("7.csv", "Credit note no,Description,Amount credited", 17),
        ("7.csv", "Credit note no,Description,Credit", -17),
    ],
)
def test_a_credit_note_may_head_its_only_money_as_a_credit(name, header, amount):
    text = f"Date,Supplier,{header}\n2026-02-20,Firm 3,C7,Overcharged,{amount}\n"
    assert months({**QUARTER, name: text})["2026-02"] == 200


def test_credits_that_may_be_income_are_a_question_and_a_courses_are_no_money():
    (question,) = read({**QUARTER, "7.csv": "Date,Text,Credit Amount\n2026-02-20,Firm 3,17\n"}).questions
    assert {each.total for each in question.candidates} == {-17, 17}
    assert months({**QUARTER, "7.csv": "Name,Credits\nFirst aid,5\nWelding,10\n"})["2026-02"] == 217


@pytest.mark.parametrize(
    "header", ["Goods,VAT,Total", "Exc VAT,VAT,Total", "Before tax,Tax,Amount", "Grunnlag,MVA,Beløp"]
)
def test_the_net_counts_under_any_header_unless_a_row_lacks_it(header):
    rows = f"Supplier,{header}\nAcme,400,80,480\nBolt,55,11,66\nCrown,30,0,30\n"
    assert months({"paid 2026-01.csv": rows + "Total,,,576\n"}) == {"2026-01": 485}
    (question,) = read({"paid 2026-01.csv": rows + "Dale,,,25\n"}).questions
    assert "some rows lack it" in question.message
