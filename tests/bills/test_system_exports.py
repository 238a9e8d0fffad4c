"""Exports of accounting systems and cloud consoles, which hold several columns of money."""

import pytest

from tests.bills.test_series import months, read

BILLS = (
    "ContactName,InvoiceNumber,InvoiceDate,Total,TaxTotal,InvoiceAmountPaid,InvoiceAmountDue,Description,"
    "Quantity,UnitAmount,LineAmount,TaxAmount\n"
    "Acme,A1,2026-01-13,480,80,480,0,Cleaning,1,400,400,80\n"
    "Bolt,B1,2026-01-15,360,60,0,360,Paper,{0},100,20\n"
    "Bolt,B1,2026-01-15,360,60,0,360,Toner,{1},200,40\n"
)
LINES = (
    "Supplier,Invoice no,Date,Total,Description,Quantity,Unit amount,Tax amount\n"
    "Acme,A1,2026-01-13,480,Cleaning,1,400,80\n"
    "Bolt,B1,2026-01-15,360,Paper,10,10,20\n"
    "Bolt,B1,2026-01-15,360,Toner,4,50,40\n"
)
USAGE = "date,sku,quantity,unit_type,applied_cost_per_quantity,gross_amount,discount_amount,net_amount\n"
FREE = "".join(f"2026-01-1{day},linux,{day}000,minutes,0.008,{8 * day},{8 * day},0\n" for day in (1, 2, 3))
COST_TABLE = (
    "Invoice number,512341\nInvoice date,2026-01-31\nTotal amount due,$425.21\n"
    "SKU description,Usage start date,Usage amount,Usage unit,Unrounded Cost ($),Cost ($)\n"
    "Cores,2026-01-01,1344,hour,342.485184,342.49\n"
    "Storage,2026-01-01,4136.2,gibibyte month,82.724111,82.72\n"
)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (BILLS.format("10,10", "4,50"), 700),
        (BILLS.format("1,100", "1,200"), 700),
        (LINES, 700),
        (USAGE + FREE + "2026-01-14,linux,3000,minutes,0.008,24,4,20\n", 20),
        ("Date,Item,Gross,Net,Discount\n2026-01-13,Seats,240,200,40\n2026-01-14,Disk,30,30,\n", 230),
        (COST_TABLE, 425.21),
    ],
)
def test_the_column_with_each_rows_own_cost_is_found(text, total):
    assert months({"2026-01.csv": text}) == {"2026-01": total}


def test_a_total_that_never_repeats_gives_way_only_if_every_line_explains_it():
    rows = "".join(f"A{at},Paper {at},10,1{at},{20 + 2 * at},{120 + 12 * at}\n" for at in range(6))
    text = f"Invoice no,Item,Qty,Unit price,VAT,Total\n{rows}A9,Ink on offer,10,50,20,120\n"
    assert read({"a.csv": text}).total == 1020


def test_the_tax_on_wages_is_a_cost():
    assert (
        read({"a.csv": "Name,Base,Payroll tax,Total\nAnn,2000,400,2400\nBob,2500,600,3100\n"}).total == 5500
    )


def test_a_lump_sum_that_stands_only_under_the_total_is_not_lost():
    rows = "Invoice no,Item,Qty,Unit price,VAT,Total\nA1,Paper,10,10,20,120\nA2,Delivery,,,,35\n"
    assert read({"a.csv": rows}).total == 155


@pytest.mark.parametrize(
    "text",
    [
        "Item,Usage amount,Rental amount\nPhone,14.20,30\nTablet,3.10,12\n",
        "Item,Gross,Discount,Net\nSeats,240,40,200\nDisk,30,5,11\n",
        "Item,Gross,Deduction,Net\nPorters,2400,800,1600\nCooks,3100,1100,2000\n",
        "Item,Billing amount,Billing unit,Fee\nSand,100,Parks,2\nLime,60,Roads,3\n",
        "Item,Amount paid,Amount due\nSeats,240,40\nDisk,30,5\n",
    ],
)
def test_columns_that_nothing_explains_are_still_a_question(text):
    assert read({"a.csv": text}).questions


def test_dates_may_stand_under_the_name_of_what_the_columns_are():
    text = (
        "Service,Database Service($),Compute-Other($),Cost Explorer($),Total costs($)\n"
        "Service total,803.30,200.22,0.02,1003.54\n"
        "2026-01-01,401.15,100.11,0.01,501.27\n2026-02-01,402.15,100.11,0.01,502.27\n"
    )
    assert months({"costs.csv": text}) == {"2026-01": 501.27, "2026-02": 502.27}
