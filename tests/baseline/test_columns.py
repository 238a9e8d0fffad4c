"""Columns that could change a total: signs, factors, more money, marks, currencies and dates."""

import io
from datetime import date

import pytest
import xlsxwriter

from tests.baseline.styles import read
from tests.baseline.test_bundles import answers, costs, said

# Each is a question. These are the totals that its candidates give once saved, the likeliest first.
ASKED = {
    "debits and credits by word": (
        "Item,Side,Amount\nWood,Debit,410\nWood,Credit,30\nNails,Debit,12",
        [392, 422, 452],
    ),
    "debits and credits by letter": ("Text;S/H;Betrag\nHolz;S;410\nHolz;H;30\nLeim;S;12", [392, 422, 452]),
    "returns among invoices": (
        "Supplier,Type,Amount\nAcme,Invoice,410\nAcme,Return,30\nBolt,Invoice,12",
        [392, 422, 452],
    ),
    "a column of price units": ("Text;Menge;Einzelpreis;PE\nDübel;500;8;100\nLeim;2;7;1", [54, 4014]),
    "a price for a thousand": ("Item,Qty,Price per 1000\nBricks,4000,650\nTiles,500,900", [3050, 3_050_000]),
    "a discount in per cent": ("Item,Qty,Unit price,Discount %\nDesk,2,100,10\nLamp,4,25,", [280, 300]),
    "a discount of either kind": ("Item,Qty,Unit price,Discount\nDesk,2,100,10\nLamp,4,25,", [280, 290, 300]),
    "a mark-up": ("Item,Qty,Unit cost,Markup\nDesk,2,100,15%\nLamp,4,25,10%", [340, 300]),
    "a second quantity": ("Item,Qty,Days,Rate\nCrane,2,5,100\nPump,3,4,20", [1240, 580, 260]),
    "a price beside a measure": ("Van,Gallons,Price\nRed,10,3.5\nBlue,20,3.25", [100, 6.75]),
    "prices for material and labour": (
        "Item,Qty,Material rate,Labour rate\nWall,10,5,2\nRoof,4,25,3",
        [150, 32, 182],
    ),
    "freight beside the amounts": (
        "Item,Qty,Rate,Amount,Shipping\nDesk,2,100,200,15\nLamp,4,25,100,6",
        [321, 300],
    ),
    "a discount after the amounts": ("Item,Amount,Discount\nDesk,200,20\nLamp,130,", [310, 330]),
    "amounts in two columns, one with an unknown name": (
        "Item,Amount,Arvio\nDesk,200,\nLamp,,130\nSofa,700,\nRug,,95",
        [1125, 900],
    ),
    "actual costs beside a priced budget": (
        "Item,Qty,Rate,Amount,Actual\nDesk,2,100,200,260\nLamp,4,25,100,70",
        [300, 330],
    ),
    "a unit of a hundred": ("Item,Qty,Unit,Unit price\nCable,500,per 100 m,40\nPlug,3,each,2", [206, 20_006]),
    "a cost beside its users": ("Tool,Users,Cost\nCRM,20,45\nMail,50,6", [1200, 51]),
    "two tables side by side": (
        "Item,Amount,,Item,Amount\nRent,100,,Fuel,30\nPower,20,,Tools,45",
        [120, 75, 195],
    ),
    "options below each other": (
        "Option A\nItem,Qty,Rate,Amount\nRoof,2,10,20\nWall,3,5,15\n\n"
        "Option B\nItem,Qty,Rate,Amount\nRoof,2,12,24\nWall,3,6,18",
        [35, 42, 77],
    ),
    "tables in two currencies": (
        "Item,Amount (USD)\nRoof,20\nWall,15\n\nItem,Amount (EUR)\nDoor,24\nLock,18",
        [35, 42],
    ),
    "currencies with their rates": (
        "Item,Amount,Currency,Exchange rate\nHotel,100,EUR,10\nTaxi,300,NOK,1",
        [1300, 310, 100, 300],
    ),
    "a like column under an unknown header": ("Item,Arvio,Amount\nHall,500,520\nBand,80,75", [595, 580]),
    "kinds of cost side by side": ("Month,Rent,Power\nJan,12,3\nFeb,12,5", [32, 8, 24, 96]),
    "one rent for months of any length": ("Item,Days,Cost\nRent,30,900\nRent,31,900", [1800, 54_900]),
    "months without a total": ("Item,Jan 2026,Feb 2026\nRent,100,100\nPower,20,35", [255, 120, 135]),
    "years beside their total": ("Item,2025*,2026,Total\nRent,100,110,210\nPower,20,35,55", [120, 145, 265]),
    "three decimals in francs": ("Text;Betrag CHF\nTee;4.250\nBrot;3.100", [7350, 7.35]),
    "three digits throughout, in no currency": ("Text;Betrag\nTee;4.250\nBrot;3.100", [7350, 7.35]),
    "a comma in dinars": ('Item,Amount (TND)\nTea,"4,250"\nBread,"3,100"', [7.35, 7350]),
    "unknown columns beside codes and years": (
        "Nimi,Tili,Vuosi,Hinta,Paino\nKivi,0410,2024,55.25,3\nSora,0420,2025,10.50,4\nSavi,0430,2025,7,9",
        [72.75, 16, 270.75, 88.75],
    ),
    "a second table for another period": (
        "Item,Monthly cost\nRent,100\nPower,20\n\nItem,Annual cost\nAudit,900\nPermit,45",
        [1065, 120, 945],
    ),
    "a second table in an unknown language": (
        "Item,Qty,Rate,Amount\nDesk,2,100,200\nLamp,4,25,100\n\nNimi,Hinta\nKivi,55.25\nSora,10.50",
        [365.75, 300, 65.75],
    ),
}

# Each is read without a question.
PROVED = {
    "credits that have their minus": ("Item,Side,Amount\nWood,Debit,410\nWood,Credit,-30", 380),
    "credits that the total takes off": (
        "Item,Side,Amount\nWood,Debit,410\nGlue,Credit,30\nNails,Debit,12\nTotal,,392",
        392,
    ),
    "buildings called C and E": ("Item,Block,Amount\nWood,C,410\nGlue,E,30", 440),
    "price units with stated amounts": ("Item,Qty,Rate,Per,Amount\nPlugs,500,8,100,40\nGlue,2,7,1,14", 54),
    "a price of one that the total shows": ("Van,Gallons,Price\nRed,10,3.5\nBlue,20,3.25\nTotal,,100", 100),
    "a discount before the amounts": (
        "Item,Qty,Rate,Discount,Amount\nDesk,2,100,10%,180\nLamp,4,25,,100",
        280,
    ),
    "costs in step with their quantities": ("Item,Quantity,Cost\nVM,24,1.2\nVM,12,0.6\nDisk,3,9", 10.8),
    "columns with one total": ("Item,Budget,Actual\nRent,100,90\nPower,20,30", 120),
    "account codes under a word for money": (
        "Item,Budget unit,Amount\nRent,10125011000,100\nPower,10127033000,20",
        120,
    ),
    "one unknown column with cents and a total": (
        "Nimi,Hinta\nKivi,55.25\nSora,10.50\nSavi,7\nTotal,72.75",
        72.75,
    ),
    "three decimals in dinars": ("Item;Amount\nTea;4.250 BHD\nBread;3.100 BHD", 7.35),
    "thousands in euros": ("Text;Betrag (EUR)\nMiete;4.250\nStrom;3.100", 7350),
    "thousands beside whole hundreds": ("Text;Betrag\nMiete;4.250\nStrom;310", 4560),
    "two taxes before the total": (
        "Item,Qty,Rate,Value,CGST,SGST,Total\nPipe,10,100,1000,90,90,1180\nBend,4,25,100,9,9,118",
        1100,
    ),
    "amounts in cents": ("Item,Amount (cents)\nTea,1250\nBread,300", 15.5),
    "a measure and its price in pence": ("Item,kWh,Unit rate (p/kWh)\nDay,1000,24.5\nNight,500,12", 305),
    "payments beside the amounts": ("Item,Qty,Rate,Amount,Paid\nRoof,2,10,20,5\nWall,3,5,15,15", 35),
    "money under the header of a reference": ("Meter,Days,Invoice\nNorth,29,$57.90\nSouth,30,$12.10", 70),
    "a space after the separator": ('Item,Amount\nRent,"Rs. 12, 500"\nTea,Rs. 40', 12_540),
}


@pytest.mark.parametrize("name", ASKED)
def test_a_column_that_could_move_the_total_is_asked_about(name):
    text, totals = ASKED[name]
    assert answers({"a.csv": text}) == totals


@pytest.mark.parametrize("name", PROVED)
def test_nothing_is_asked_where_the_table_leaves_one_total(name):
    text, total = PROVED[name]
    baseline = read({"a.csv": text})
    assert (baseline.questions, float(baseline.total), baseline.learnt_headers) == ((), total, {})


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Item,Amount\nRent,100 OMR", "OMR"),
        ("Item,Amount\nRent,₪100", "ILS"),
        ("Item,Amount\nRent,100.50 TRY", "TRY"),
        ("Item,Amount,BillingCurrencyCode\nRent,100,CAD", "CAD"),
        ("Item,Amount (PEN)\nRent,100", "PEN"),
        ("TOP TEN OF ALL COSTS\n\nItem,Amount\nRent,100", None),
        ("All amounts in CAD\n\nItem,Amount\nRent,$100", "CAD"),
        ("Item,Amount\nRent,100\nPower,25\nTotal SEK,125", "SEK"),
        ("Item,Amount\nRent,kr 100\nPower,kr 25\nSum DKK,125", "DKK"),
    ],
)
def test_the_currency_is_the_one_that_the_file_names(text, currency):
    baseline = read({"a.csv": text})
    assert (baseline.questions, baseline.currency) == ((), currency)


def test_a_header_and_cells_that_name_two_currencies_are_a_question():
    files = {"a.csv": "Item,Amount (USD)\nRent,€100\nPower,€25"}
    (question,) = read(files).questions
    assert [read(files | {"a.md": each.concept}).currency for each in question.candidates] == ["EUR", "USD"]


def formatted(header, *cells):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Item", header])
        for at, (value, shown) in enumerate(cells, 1):
            sheet.write(at, 0, f"Part {at}")
            sheet.write(at, 1, value, book.add_format({"num_format": shown}))
    return {"a.xlsx": data.getvalue()}


@pytest.mark.parametrize(
    ("header", "shown", "total", "currency"),
    [
        ("Amount", "#,##0 [$€-407]", 9000, "EUR"),
        ("Amount", '0 "TEUR"', 9_000_000, "EUR"),
        ("Amount", '#,##0, "TEUR"', 9000, "EUR"),
        ("Amount", "#,##0,", 9000, None),
        ("Amount (£000)", "#,##0,", 9000, "GBP"),
        ("Amount (NOK)", '"$"#,##0', 9000, "NOK"),
    ],
)
def test_a_cell_format_gives_currency_and_scale(header, shown, total, currency):
    baseline = read(formatted(header, (2000, shown), (7000, shown)))
    assert (baseline.questions, baseline.total, baseline.currency) == ((), total, currency)


def test_formats_in_two_currencies_or_against_the_project_are_a_question():
    assert answers(formatted("Amount", (20, '"€"0'), (70, '"£"0'))) == [20, 70]
    project = {"project.md": "---\ntype: project\ncurrency: NOK\n---\n"}
    assert answers(formatted("Amount", (20, '"€"0'), (70, '"€"0')) | project) == [90]


@pytest.mark.parametrize(
    ("dates", "keys", "first"),
    [
        (("01/02/2024", "13/02/2024"), "", date(2024, 2, 1)),
        (("01/02/2024", "02/13/2024"), "", date(2024, 1, 2)),
        (("01.02.2024", "03.02.2024"), "", date(2024, 2, 1)),
        (("01.02.2024", "02.13.2024"), "", date(2024, 1, 2)),
        (("1 Feb 24", "2024-03-02"), "", date(2024, 2, 1)),
        (("01/02/2024", "03/02/2024"), "", None),
        (("01/02/2024", "03/02/2024"), "date_order: month first", date(2024, 1, 2)),
    ],
)
def test_a_column_of_dates_has_one_order_which_is_never_guessed(dates, keys, first):
    text = "Date,Supplier,Amount\n{},Acme,100\n{},Bolt,25".format(*dates)
    baseline = read({"a.csv": text, "a.md": costs(f"file: a.csv\n{keys}")})
    assert (baseline.total, baseline.lines[0].date, baseline.lines[0].supplier) == (125, first, "Acme")
    assert ("date_order" in said(baseline)) == (first is None)


def test_another_column_of_dates_may_settle_the_order():
    baseline = read({"a.csv": "Date,Item,Contract end,Amount\n01/02/2026,Rent,12/31/2027,100"})
    assert (baseline.lines[0].date, baseline.notices) == (date(2026, 1, 2), ())


def test_columns_with_one_total_do_not_hide_a_printed_total_that_differs():
    assert read({"a.csv": "Item,Budget,Actual\nRent,100,90\nPower,20,30\nTotal,150,150"}).questions


@pytest.mark.parametrize(
    ("header", "dated"),
    [
        ("contract end", False),
        ("Renewal date", False),
        ("Due date", False),
        ("Billing period end", True),
        ("Paid on", True),
    ],
)
def test_a_deadline_is_not_the_date_of_a_line(header, dated):
    baseline = read({"a.csv": f"Item,{header},Amount\nRent,2026-03-31,100\nPower,2026-04-30,25"})
    assert [bool(line.date) for line in baseline.lines] == [dated] * 2
