"""Statements and ledgers that hold both the charges and the payments for them."""

import pytest

from tests.bills.test_series import months, notices, read

PLAIN, TYPED = "Description,Amount", "Type,Description,Amount"
CHARGES = "Adobe,401.15", "Staples,320", "Uber,20", "Staples,-20"


def statement(header, *rows, month=1):
    lines = (f"2026-{month:02}-{day},{row}\n" for day, row in enumerate(rows, 13))
    return {f"card/2026-{month:02}.csv": f"Date,{header}\n{''.join(lines)}"}


def spend(header, *rows):
    return months(statement(header, *rows))["2026-01"]


@pytest.mark.parametrize(
    "payment",
    [
        "AUTOPAY PAYMENT - THANK YOU,-650.10",
        "PAYMENT RECEIVED,650.10 CR",
        "Payment by direct debit,-650.10",
        "NORTH BANK ELECTRONIC PAYMENT,-650.10",
    ],
)
def test_paying_off_a_card_is_left_out_and_a_refund_is_taken_off(payment):
    assert spend(PLAIN, payment, *CHARGES) == 721.15
    assert "(a payment)" in notices(statement(PLAIN, payment, *CHARGES))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (TYPED, ["Purchase,Adobe,400", "Payment,From savings,-650"]),
        (TYPED, ["Bill,Paper,430", "Vendor Credit,Paper,-30", "Bill Payment (Check),,-250"]),
        (TYPED, ["Bill,Paper,430", "Vendor Credit,Paper,30", "Bill Payment (Check),,250"]),
        (TYPED, ["Bill,Paper,350", "Expense,Fuel,-50", "Bill Payment (Check),,-250"]),
        (TYPED, ["PI,Paper,500", "PC,Paper,100", "PP,Bacs,300", "PA,Bacs,45"]),
        (TYPED, ["PI,Paper,500", "PC,Paper,90", "PD,Paper,10"]),
        (TYPED, [",Brought forward,650", "Invoice,Paper,400", "Payment,Bacs,-650"]),
        (PLAIN, ["Balance from previous statement,650", "Payment received,-650", "Adobe,400"]),
        (PLAIN, ["Online payment,-650", "Returned payment,650", "Returned payment fee,25", "Adobe,375"]),
        (PLAIN, ["Payment - thank you,-650", "Payment - thank you,-90", "Adobe,400"]),
        (PLAIN, ["Adobe,130", "Payment,-650", "Uber,270", "Total,-250"]),
        ("Description,Amount,Side", ["Adobe,420,", "Direct debit payment,650,CR", "Adobe,20,CR"]),
        ("Type,Details,Debit,Credit", ["PI,Paper,,440", "PC,Paper,40,", "PP,Bacs,300,"]),
        (PLAIN, ["Adobe,130", "Uber,270", "DIRECT DEBIT,-650"]),
        (PLAIN, ["Adobe,130", "Uber,270", "North Credit Union online payment,-650"]),
        (PLAIN, ["Adobe,370", "Interest on outstanding balance,30", "Payment received,-650"]),
        (PLAIN, ["Previous balance,400", "Payment received,-400", "Rent (monthly in arrears),400"]),
        ("Description,Debit,Credit", ["Adobe,420,", "North autopay pymt,,650", "Adobe,,20"]),
    ],
)
def test_only_the_charges_and_their_credits_count(header, rows):
    assert spend(header, *rows) == 400


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (TYPED, ["Payment,Rent,330", "Payment,Paper,100", "Payment,Paper,-30"]),
        (TYPED, ["Payment,Rent,430", "Refund,Paper,-30"]),
        (TYPED, ["Bill Payment,Rent,330", "Card purchase,Paper,70"]),
        (TYPED, ["Bill Payment (Check),Rent,330", "Expense,Paper,70"]),
        (TYPED, ["Invoice,Rent,330", "Expense,Taxi,100", "Expense,Taxi,-30"]),
        (TYPED, ["Invoice,Rent,430", "Expense,Taxi,-30"]),
        (TYPED, ["PC,Desktop,330", "Laptop,Spare,70"]),
        ("Country,Description,Amount", ["KR,Parts,300", "KZ,Parts,70", "KG,Freight,30"]),
        ("Material type,Description,Amount", ["PI,Film,300", "PA,Housing,70", "PC,Lens,30"]),
        ("Payment method,Description,Amount", ["Invoice,Paper,330", "Bill payment,Gas,70"]),
        (TYPED, ["Bill,Paper,430", "Expense,Paper refund,-30"]),
        (PLAIN, ["Online payment to landlord,430", "Staples refund,-30"]),
        (PLAIN, ["Lines,330", "Calls,80", "Electronic payment incentive,-10"]),
        (PLAIN, ["Lines,330", "Calls,80", "Automatic payment credit (2 lines),-10"]),
        (PLAIN, ["Venue,300", "Food,70", "Thank you card,30"]),
        (PLAIN, ["Bacs payment,330", "Card payment,100", "Payment,-30"]),
        (PLAIN, ["Rent,330", "Paper,200", "Payment reversed,-130"]),
        (PLAIN, ["Insurer autopay,330", "Paper,400", "Insurer autopay,-330"]),
        (PLAIN, ["Rent,330", "Paper,200", "Autopay discount,-130"]),
        (PLAIN, ["Lines,330", "Calls,80", "AutoPay,-10"]),
        (PLAIN, ["Lines,330", "Calls,80", "Automatic payment credit,-10"]),
        (PLAIN, ["Rent in arrears,380", "Overdue fee,20", "Payment received,-20"]),
        (PLAIN, ["Payment received,330", "Payment received,70"]),
        ("Supplier,Description,Amount", ["Acme,Care,330", "Bolt,Care,200", "Dale,Payment for care,-130"]),
    ],
)
def test_payments_that_are_spending_and_credits_that_are_real_still_count(header, rows):
    assert spend(header, *rows) == 400


@pytest.mark.parametrize(
    ("header", "rows", "other"),
    [
        (TYPED, ["Invoice,Paper,400", "Payment,Bacs,250"], 650),
        (PLAIN, ["Adobe,130", "Uber,270", "Acme payment,-250"], 150),
        (PLAIN, ["Lines,400", "AutoPay,-120"], 280),
        (PLAIN, ["Adobe,130", "Payment received - thank you,250", "Uber,270"], 650),
    ],
)
def test_a_payment_that_may_be_either_is_a_question(header, rows, other):
    (question,) = read(statement(header, *rows)).questions
    assert [each.total for each in question.candidates] == [400, other]


@pytest.mark.parametrize(
    "rows",
    [
        ["Sale,Adobe,-430", "Return,Adobe,30", "Payment,Bank,650"],
        ["Payment,Rent,-330", "Payment,Gas,-70", "Sale,Shop,900"],
    ],
)
def test_negative_spending_is_asked_about_beside_a_return_or_a_sale(rows):
    (question,) = read(statement(TYPED, *rows)).questions
    assert 400 in [each.total for each in question.candidates]


def test_an_estimate_has_no_ledgers_codes():
    assert read({"a.csv": "Name,Type,Salary\nSmith,PI,900\nJones,PD,500\nWu,RA,300\n"}).total == 1700


def test_negative_payments_are_costs_once_an_answer_says_so():
    files = statement(PLAIN, "Shop,900", "Shop,800", "Online payment to landlord,-400")
    files["answer.md"] = "---\ntype: costs\nfile: card/*.csv\nscale: -1\nleave_out: [Shop]\n---\n"
    assert months(files) == {"2026-01": 400}


def test_an_answer_about_payments_holds_in_a_month_without_any():
    files = statement(TYPED, "Invoice,Paper,400", "Payment,Bacs,250")
    files["answer.md"] = read(files).questions[0].candidates[0].concept
    assert months(files | statement(TYPED, "Invoice,Paper,410", month=2)) == {"2026-01": 400, "2026-02": 410}


BANKED = "Bill,Paper,330", "Check,Fuel,-70"


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (TYPED, [*BANKED, "Check,Rent,-120", "Check,Voided check,120"]),
        (TYPED, [*BANKED, "Check,Rent,-120", "Void Check,Rent,120"]),
        (TYPED, ["Bill,Paper,400", "Bill Payment,,-400", "Check,Rent,120", "Check,VOID: lost,-120"]),
        (TYPED, ["Invoice,Paper,400", "Invoice,Ink,90", "Invoice,Voided invoice,-90"]),
        (TYPED, [*BANKED, "Check,VOID: lost,0"]),
        (TYPED, ["Bill,Paper,330", "Check,Void repairs,-70"]),
        ("Type,Supplier,Amount", ["Invoice,Acme,400", "Supplier payment,Acme,250"]),
        (TYPED, ["Invoice,Paper,400", "Supplier payment,Bacs,400"]),
        (TYPED, ["Invoice,Paper,400", "Payment,Payment less discount,-392"]),
        (PLAIN, ["Adobe,400", "Credit card payment received,-650"]),
        (PLAIN, ["Adobe,400", "Visa payment received,-650"]),
        (PLAIN, ["Adobe,400", "March payment received,-650"]),
    ],
)
def test_what_plainly_cancels_or_settles_a_charge_needs_no_question(header, rows):
    assert spend(header, *rows) == 400


@pytest.mark.parametrize(
    ("header", "rows", "totals"),
    [
        (TYPED, [*BANKED, "Check,VOID: lost,-120"], {400, 520}),
        (TYPED, ["Bill,Paper,400", "Voided Check,Rent,120"], {400, 520}),
        ("Type,Supplier,Amount", ["Invoice,Acme,400", "Supplier payment,Bolt,250"], {400, 650}),
        (TYPED, ["Invoice,Paper,400", "Payment,Refund for torn paper,-50"], {400, 350}),
        (PLAIN, ["Venue,400", "Grant payment received,-50"], {400, 350}),
        (PLAIN, ["Direct debit,500", "Adobe,-40"], {460, 40}),
        (PLAIN, ["Paper,500", "Direct debit,-450", "Adobe,-40"], {460, 10}),
        (PLAIN, ["Adobe,-130", "Payment,30"], {130}),
    ],
)
def test_a_row_that_may_or_may_not_change_the_costs_is_offered_both_ways(header, rows, totals):
    (question,) = read(statement(header, *rows)).questions
    assert totals <= {each.total for each in question.candidates}


def test_an_answer_about_supplier_payments_holds_in_a_month_without_any():
    files = statement(TYPED, "Invoice,Paper,400", "Supplier payment,Bacs,250")
    files["answer.md"] = read(files).questions[0].candidates[0].concept
    assert months(files | statement(TYPED, "Invoice,Paper,410", month=2)) == {"2026-01": 400, "2026-02": 410}


@pytest.mark.parametrize("balance", ["Beginning balance", "Balance b/f", "Brought forward"])
def test_a_column_may_name_a_balance_as_a_row_does(balance):
    assert spend(f"Description,{balance},Current charges,Amount due", "Water,50,400,450") == 400
