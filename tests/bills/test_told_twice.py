"""Money that two files tell in different detail, and other money that only looks so."""

import calendar

import pytest

import savefold
from harness.exports import as_csv, days
from harness.office import note
from harness.pdf import page_of, pdf_of

POWER = (412.37, 398.10, 351.92, 300.45)
GAS = (210.55, 190.20, 150.75, 99.10)
BOTH = tuple(map(sum, zip(POWER, GAS, strict=True)))
LEDGER = "Date,Supplier,Invoice no,Description,Amount\n"


def read(files):
    return savefold.read_costs({name: x.encode() if isinstance(x, str) else x for name, x in files.items()})


def figures(files):
    baseline = read(files)
    assert not baseline.questions, baseline.questions[0].message
    return round(float(baseline.total), 2), baseline.yearly_cost


def total(files):
    return pytest.approx(figures(files)[0])


def notices(files):
    return " ".join(each.message for each in read(files).notices)


def answered(files):
    """The total after each answer, which is also the one that the question shows."""
    (question,) = read(files).questions
    totals = [figures(files | {"answer.md": each.concept})[0] for each in question.candidates]
    assert totals == [each.total for each in question.candidates]
    return pytest.approx(totals)


def pdf(text):
    return pdf_of([page_of([row.split("|") for row in text.splitlines()], (30, 380))])


def bills(supply="power", amounts=POWER, first=1):
    return {
        f"{supply}/2026-{at:02}.csv": f"Description,Amount\n{supply},{amount - 20:.2f}\nStanding charge,20\n"
        for at, amount in enumerate(amounts, first)
    }


def monthly(amounts, header="Month,Total", row="{:.2f}", first=1):
    return f"{header}\n" + "".join(f"2026-{at:02},{row.format(x)}\n" for at, x in enumerate(amounts, first))


@pytest.mark.parametrize("name", ["summary.csv", "town hall.csv", "power/costs.csv"])
@pytest.mark.parametrize(
    "summary",
    [
        monthly(POWER),
        monthly(POWER[:2]),
        monthly(POWER[1:], "Month,Cost", "{:.0f}", first=2),
        monthly((*POWER[:3], 304.05)),
        monthly(POWER, first=2),
        monthly(POWER, "Month,Item,Amount", "Light,{}"),
    ],
)
def test_a_summary_adds_nothing_to_its_bills(name, summary):
    files = bills() | bills("gas", GAS)
    assert figures(files | {name: summary}) == figures(files)
    assert f"{name} sums up power/" in notices(files | {name: summary})


def test_a_summary_may_hold_several_supplies_or_their_tax():
    files = bills() | bills("gas", GAS) | bills("water", (31, 32, 33, 34))
    rows = (f"2026-0{at + 1},{POWER[at]},{GAS[at]},{BOTH[at]:.2f}\n" for at in range(4))
    for summary in ("Month,Electricity,Gas,Total\n" + "".join(rows), monthly(x * 1.25 for x in POWER)):
        assert figures(files | {"summary.csv": summary}) == figures(files)


def test_a_supply_that_has_no_bills_counts_from_the_summary():
    rows = (f"{name},{','.join(map(str, each))}\n" for name, each in (("Electricity", POWER), ("Gas", GAS)))
    summary = "Supply,Jan 2026,Feb 2026,Mar 2026,Apr 2026\n" + "".join(rows)
    assert figures(bills() | {"summary.csv": summary}) == figures(bills() | bills("gas", GAS))


def test_months_that_only_the_summary_has_are_in_the_total_and_are_no_second_account():
    later = bills(amounts=POWER[2:], first=3)
    files = later | {"summary.csv": monthly(POWER)}
    assert figures(files) == (pytest.approx(sum(POWER)), figures(later)[1])
    assert "Only it covers 2026-01 and 2026-02" in notices(files)


def test_a_month_in_which_the_summary_differs_is_named():
    assert "304.05 against 300.45 for 2026-04" in notices(
        bills() | {"all.csv": monthly((*POWER[:3], 304.05))}
    )


@pytest.mark.parametrize("answer", [{}, {"read.md": note("costs", file="summary.csv", currency="EUR")}])
def test_a_summary_that_the_bills_do_not_explain_is_a_question(answer):
    files = bills() | {"summary.csv": monthly(BOTH)} | answer
    assert answered(files) == [sum(POWER), sum(BOTH), sum(POWER) + sum(BOTH)]


def test_one_bill_does_not_displace_the_summary_of_many_months():
    assert answered(bills(amounts=POWER[:1]) | {"summary.csv": monthly(POWER)}) == [
        POWER[0],
        sum(POWER),
        POWER[0] + sum(POWER),
    ]


@pytest.mark.parametrize(
    ("name", "table", "more"),
    [
        ("gas.csv", monthly(GAS), sum(GAS)),
        ("gas summary.csv", monthly(x + 9 for x in POWER), sum(POWER) + 36),
        ("school.csv", monthly((POWER[0], 380, 390, 370)), POWER[0] + 1140),
        ("summary.csv", monthly(GAS, first=5), sum(GAS)),
    ],
)
def test_monthly_totals_of_other_costs_add_up(name, table, more):
    assert total(bills() | {name: table}) == sum(POWER) + more


def test_bills_that_look_like_summaries_add_up():
    bare = {f"invoice 2026-01-{day}.csv": f"Date,Amount\n2026-01-{day},{day}0.25\n" for day in (14, 15, 16)}
    assert total(bare) == 450.75
    bill = "Account summary\nAccount no: 770{0}\n\nDate,Description,Amount\n2026-01-31,Power,40{0}.25\n"
    assert total({f"bill {at}.csv": bill.format(at) for at in (1, 2, 3)}) == 1206.75


def test_the_summary_of_a_season_is_not_taken_for_the_phases_of_a_job():
    winter = (210.55, 410.20, 350.75, 99.10)
    assert total(bills("gas", winter) | {"summary.csv": monthly(winter)}) == sum(winter)


def test_equal_fees_for_other_things_or_other_months_add_up():
    rent = bills("rent", [500] * 4)
    assert total(rent | {"cleaning.csv": monthly([500] * 4, "Month,Amount")}) == 4000
    assert total(rent | {"costs.csv": monthly([500] * 4, "Month,Item,Amount", "Cleaning,{}")}) == 4000
    assert total(rent | {"costs.csv": monthly([500] * 4, "Month,Amount", first=5)}) == 4000


def test_another_persons_fee_adds_up_although_it_rises_alike():
    fees = (49.99, 49.99, 54.99, 54.99)
    other = {"bob.csv": monthly(fees, "Month,Item,Amount", "Bob,{}")}
    assert total(bills("anna", fees) | other) == 2 * sum(fees)


@pytest.mark.parametrize(
    ("own", "table"),
    [
        ([49.99] * 3, [49.99] * 3),
        (POWER, (*POWER[:3], POWER[3] + 5000)),
        (POWER, POWER + GAS),
    ],
    ids=["a list price", "a month with more", "bills that stopped"],
)
def test_a_table_that_may_hold_more_than_the_bills_is_a_question(own, table):
    totals = answered(bills(amounts=own) | {"costs.csv": monthly(table)})
    assert totals == [sum(own), sum(table), sum(own) + sum(table)]


def test_a_summary_may_have_zeros_for_the_months_to_come():
    assert figures(bills() | {"summary.csv": monthly(POWER + (0,) * 8)}) == figures(bills())


SERVICES = {"Amazon Elastic Compute Cloud": 41.37, "Amazon Simple Storage Service": 6.11}
FEBRUARY = 28 * 47.48
EXPORTS = {
    f"cur/2026-0{month}.csv": as_csv(
        [
            row
            for service, cost in SERVICES.items()
            for row in days(
                f"2026-0{month}-01", count, cost=cost, ServiceName=service, BillingAccountId="4711"
            )
        ]
    )
    for month, count in ((1, 31), (2, 28))
}


WITHOUT_HEADER = """Invoice number: 77102
This invoice is for the billing period February 1 - February 28 , 2026
Compute|$1,158.36
Storage|$171.08
Total|$1,329.44"""


def by_service(factor=1.0):
    return "".join(f"{service}|{28 * cost * factor:.2f}\n" for service, cost in SERVICES.items())


def invoice(head="Billing period 1 February 2026 - 28 February 2026", rows=None):
    return pdf(f"Invoice number: 77102\n{head}\n\nService|Amount\n{rows or by_service()}")


@pytest.mark.parametrize(
    "file",
    [
        {"invoice.pdf": invoice()},
        {"invoice.pdf": invoice("Invoice date: 2 March 2026")},
        {"invoice.pdf": invoice(rows=f"{by_service()}Subtotal|1329.44\nTax|106.36\nTotal|1435.80")},
        {"invoice.pdf": invoice(rows=by_service(1.2))},
        {"invoice.pdf": pdf(WITHOUT_HEADER)},
        {"aws 2026-02.csv": "Description,Amount\nEC2,1158\nS3,171\n"},
        {"hosting.csv": monthly((31 * 47.48, FEBRUARY))},
    ],
)
def test_a_clouds_invoice_adds_nothing_to_its_export(file):
    assert figures(EXPORTS | file) == figures(EXPORTS)
    assert "is not added" in notices(EXPORTS | file)


def test_an_invoice_for_a_month_without_an_export_is_no_second_account():
    before, yearly = figures(EXPORTS)
    march = {"invoice.pdf": invoice("Invoice date: 2 April 2026")}
    assert figures(EXPORTS | march) == (pytest.approx(before + FEBRUARY), yearly)


def test_a_cards_payment_to_the_cloud_adds_nothing_and_its_other_rows_count():
    card = f"Date,Description,Amount\n2026-03-03,AWS EMEA,{FEBRUARY:.2f}\n2026-03-14,Amazon books,4.50\n"
    assert total(EXPORTS | {"card.csv": card}) == figures(EXPORTS)[0] + 4.5


def test_an_invoice_for_the_same_services_with_other_amounts_is_a_question():
    before = figures(EXPORTS)[0]
    totals = answered(EXPORTS | {"invoice.pdf": invoice(rows=by_service(0.5))}).expected
    assert totals[::2] == pytest.approx([before, before + FEBRUARY / 2])


@pytest.mark.parametrize(
    ("file", "more"),
    [
        (invoice("Account number: 4712\nInvoice date: 28 February 2026"), FEBRUARY),
        (
            invoice(
                "Account number: 4711\nInvoice date: 28 February 2026", "Mail licences|1200.00\nSeats|9.00"
            ),
            1209,
        ),
        (invoice(rows="AWS consulting|1300.00\nTravel|30.00"), 1330),
        (invoice(rows="Monitoring|1300.00\nLogs|29.00"), 1329),
    ],
)
def test_another_accounts_or_suppliers_invoice_adds_to_an_export(file, more):
    assert total(EXPORTS | {"invoice.pdf": file}) == figures(EXPORTS)[0] + more


def test_another_hosts_storage_and_bandwidth_add_to_an_export():
    rows = [row for name in ("Storage", "Bandwidth") for row in days("2026-01-01", 2, ServiceName=name)]
    other = "Description,Amount\nStorage,70\nBandwidth,30\n"
    assert total({"cur.csv": as_csv(rows), "host 2026-01.csv": other}) == 500


def services(month, factor):
    return {f"dev 2026-{month:02}.csv": f"Service,Amount\n{by_service(factor).replace('|', ',')}"}


def test_that_an_invoice_is_another_accounts_holds_for_later_months():
    files = EXPORTS | services(1, 0.5)
    answer = {"answer.md": read(files).questions[0].candidates[-1].concept}
    assert total(files | answer | services(2, 0.25)) == figures(EXPORTS)[0] + 0.75 * FEBRUARY
    assert total(files | answer | services(2, 1)) == figures(EXPORTS)[0] + 0.5 * FEBRUARY


def test_a_year_of_invoices_goes_before_an_older_export():
    old = {"cur.csv": as_csv([row for x in SERVICES for row in days("2025-12-01", 2, ServiceName=x)])}
    year = {name: text for month in range(1, 13) for name, text in services(month, 1).items()}
    assert figures(old | year)[1] == pytest.approx(12 * FEBRUARY, abs=1)


def document(title, month, day, rows=None, later=0):
    head = f"{title}\nInvoice number: AC-10{month}\nDate: {day} {calendar.month_name[month + later]} 2026"
    rows = rows or f"Seats|{POWER[month - 1] - 20:.2f}\nSupport|20.00"
    return pdf(f"{head}\nPayment due in 14 days\n\nDescription|Amount\n{rows}")


INVOICES = {f"AC-10{month}.pdf": document("Invoice", month, 20) for month in (1, 2, 3)}


@pytest.mark.parametrize(
    "receipts",
    [
        {f"r{month}.pdf": document("Receipt", month, 25) for month in (1, 2, 3)},
        {f"r{month}.pdf": document("Receipt", month, 3, later=1) for month in (1, 2, 3)},
        {"r.pdf": document("Payment confirmation", 3, 3, "Card|351.92", 1)},
        {"r.pdf": document("Receipt", 3, 3, "Card, with tax|439.90", 1)},
        {"r.csv": "Payment date,Invoice no,Amount paid\n2026-03-04,102,398.10\n"},
        {"receipt.csv": "Date,Description,Amount\n2026-03-04,Payment of invoice AC-102,398.10\n"},
        {
            "payments.csv": LEDGER
            + "".join(f"2026-0{x + 2}-04,Acme,AC-10{x + 1},IT,{POWER[x]}\n" for x in range(3))
        },
    ],
)
def test_a_receipt_adds_nothing_to_its_invoice(receipts):
    assert figures(INVOICES | receipts) == figures(INVOICES)
    assert "pays the invoice" in notices(INVOICES | receipts)


def test_a_receipt_that_is_named_for_its_invoices_month_is_no_later_delivery():
    text = "Invoice no: INV-US-104{}\n\nDescription,Amount\n{}\n"
    rows = {"invoice": "Seats,380\nSupport,20", "receipt": "Card,500"}
    assert total({f"{x} 2026-0{at}.csv": text.format(at, rows[x]) for x in rows for at in (1, 2)}) == 800


def test_one_invoice_adds_nothing_to_the_list_that_holds_its_payment():
    rows = (f"2026-0{at + 1}-28,Acme,AC-10{at + 1},IT,{amount}\n" for at, amount in enumerate(POWER))
    payments = {"payments.csv": LEDGER + "".join(rows)}
    assert figures(payments | {"a.pdf": INVOICES["AC-102.pdf"]}) == figures(payments)


def test_the_same_invoice_some_days_later_without_a_word_of_payment_is_a_question():
    files = INVOICES | {"scan.pdf": document("Acme", 3, 2, later=1)}
    assert answered(files) == [sum(POWER[:3]), sum(POWER[:3]), sum(POWER[:3]) + POWER[2]]


@pytest.mark.parametrize("names", [("payments 2026-01", "payments 2026-02"), ("2026-01", "payments 2026-02")])
def test_an_invoice_that_two_lists_pay_counts_twice(names):
    rows = (
        "2026-0{0}-14,Volt,7001,Power,412\n2026-0{0}-15,Mop,3{0},Cleaning,100\n2026-0{0}-16,Mop,4{0},Soap,8\n"
    )
    assert total({f"{name}.csv": LEDGER + rows.format(at) for at, name in enumerate(names, 1)}) == 1040


@pytest.mark.parametrize(
    ("row", "more"), [("Volt,7001,Deposit,100", 0), ("Mop,7001,Soap,100", 100), (",7001,Interest,100", 100)]
)
def test_a_smaller_payment_is_a_part_only_if_it_goes_to_the_invoices_supplier(row, more):
    bill = "Volt Ltd\nInvoice no: 7001\nDate: 2026-01-20\n\nDescription,Amount\nPower,380\nMeter,20\n"
    assert total({"invoice.csv": bill, "payments.csv": f"{LEDGER}2026-02-04,{row}\n"}) == 400 + more


def test_a_share_of_an_invoice_in_another_ledger_is_no_part_payment():
    rows = "2026-01-14,Volt,7001,Power,{0}\n2026-01-15,Mop,3001,Cleaning,{0}\n"
    files = {"school spend.csv": LEDGER + rows.format(500), "library payments.csv": LEDGER + rows.format(300)}
    assert "is not added" not in notices(files)


def test_a_second_receipt_or_another_suppliers_counts():
    first = {"invoice.csv": f"{LEDGER}2026-01-20,Volt,7001,Power,400\n"}
    paid = {f"receipt 2026-0{at}.csv": f"{LEDGER}2026-0{at}-04,Volt,7001,Power,400\n" for at in (2, 3)}
    assert total(first | paid) == 800
    assert total(first | {"receipt.csv": f"{LEDGER}2026-02-04,Mop,7001,Cleaning,400\n"}) == 800
