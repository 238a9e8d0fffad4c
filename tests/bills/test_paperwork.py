"""A small firm's papers: a card's statements, the invoices that they pay, and a bookkeeper's summaries."""

import pytest

from tests.bills.test_told_twice import LEDGER, answered, bills, figures, monthly, notices, read
from tests.bills.test_yearly_cost import month


def card(months, *more):
    def rows(at):
        paid = (("07", "CHATTER 8812", 60), ("14", "BOXED", 40), *(x[1:] for x in more if x[0] == at))
        return "".join(f"{month(at)}-{day},{words},{amount}\n" for day, words, amount in paid)

    return {f"card/{month(at)}.csv": f"Date,Description,Amount\n{rows(at)}" for at in months}


def invoices(months, sender="Chatter Ltd", words="Seats subscription", day="07"):
    rows = f"Description,Amount\n{words},40\nSupport,8\nSubtotal,48\nVAT 25%,12\nTotal,60\n"
    return {
        f"invoices/{at}09.csv": f"{sender}\nInvoice no: C-{at}09\nInvoice date: {month(at)}-{day}\n\n{rows}"
        for at in months
    }


def test_an_invoice_that_a_card_pays_counts_once_without_its_tax():
    files = card(range(1, 5)) | invoices(range(1, 5))
    assert figures(files) == (4 * 88, 12 * 88)
    assert "card/2026-01.csv pays the invoice C-109" in notices(files)


@pytest.mark.parametrize(
    ("stated", "filed", "expected"),
    [
        (range(1, 5), range(1, 6), 12 * 88),
        (range(1, 6), range(1, 5), 12 * 88),
        (range(1, 7), range(3, 7), 12 * 88),
        (range(1, 9), [2], 12 * 100),
        (range(1, 9), [8, 9], 12 * 100),
        (range(1, 14), [at for at in range(1, 14) if at != 6], 12 * 88 + 12),
    ],
)
def test_a_month_that_only_one_side_has_makes_no_second_year(stated, filed, expected):
    assert figures(card(stated) | invoices(filed))[1] == expected


@pytest.mark.parametrize("sender", ["Natter Ltd", "Cleaning Ltd"])
def test_another_senders_invoice_for_the_same_amount_counts(sender):
    files = card(range(1, 4), (2, "20", "CLEANING", 60)) | invoices(range(1, 4), sender)
    assert figures(files)[0] == 3 * 100 + 60 + 3 * 48


def test_a_receipt_explains_one_of_a_shops_charges():
    bought = [(at, "18", "PENS AND INK", amount) for at, amount in ((1, 12.2), (2, 86.4), (3, 86.4))]
    receipt = "Pens and Ink\nReceipt\nDate: 18 February 2026\n\nItem,Amount\nToner,62.40\nPaper,24\n"
    files = card(range(1, 4), *bought)
    assert figures(files | {"receipts/toner.csv": receipt}) == figures(files)


def test_invoices_for_some_of_a_ledgers_months_make_no_second_year():
    rows = (
        f"{month(at)}-20,Chatter Ltd,C-{at}09,Seats,48\n{month(at)}-21,Mop,9{at}1,Soap,2\n"
        for at in range(1, 9)
    )
    files = {"payments.csv": LEDGER + "".join(rows)}
    assert figures(files | invoices(range(1, 7))) == figures(files)


def summaries(months, more=0):
    def text(at):
        return f"Category,Amount\nSoftware,{48 + more}\nCompany card,{100 + at + 0.15 + more}\n"

    return {f"books/Monthly summary {month(at)}.csv": text(at) for at in months}


PAPERS = card(range(1, 5), *((at, "20", "TAXI", at + 0.15) for at in range(1, 5))) | invoices(
    range(1, 5), "Natter Ltd"
)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_summary_for_each_month_adds_nothing(count):
    assert figures(PAPERS | summaries(range(1, count + 1))) == figures(PAPERS)


def test_summaries_by_category_that_differ_from_the_bills_are_one_question():
    files, alone = PAPERS | summaries(range(1, 4), more=9), figures(PAPERS)
    assert answered(files) == [alone[0], alone[0] + 3 * 166.15 + 6]
    answer = {"answer.md": read(files).questions[0].candidates[0].concept}
    assert figures(files | summaries([4], more=9) | answer) == alone


@pytest.mark.parametrize("filed", [range(1, 8), range(1, 12, 2), range(1, 10)])
def test_a_fee_stays_in_the_yearly_cost_when_its_invoices_are_no_longer_filed(filed):
    assert figures(card(range(1, 13)) | invoices(filed)) == (1200, 1200)


def test_a_fee_that_moves_to_the_card_is_not_taken_for_its_last_invoices():
    files = card(range(1, 13), *((at, "07", "NATTER", 60) for at in range(7, 13)))
    assert figures(files | invoices(range(1, 7), "Natter Ltd")) == (1200 + 6 * 108,) * 2


def test_a_fees_row_does_not_pay_an_invoice_from_later_in_its_month():
    filed = {f"chatter {month(at)}.csv": invoices([at], day="25").popitem()[1] for at in (1, 2, 3)}
    assert figures(card(range(1, 4)) | filed)[0] == 3 * 88 + 60


@pytest.mark.parametrize("sender", ["Acme Office Ltd", "Natter Group"])
def test_a_later_word_of_a_name_shows_no_sender(sender):
    files = card(range(1, 4), (2, "09", "POST OFFICE GROUP", 60)) | invoices(range(1, 4), sender)
    assert figures(files)[0] == 3 * 148 + 60


def test_a_large_purchase_is_not_a_fees_month_without_an_invoice():
    bought = {"card/2026-12.csv": card([12])["card/2026-12.csv"].replace(",60", ",9000")}
    assert figures(card(range(1, 12)) | bought | invoices(range(1, 12)))[1] > 9000


def named_alike(months):
    filed = invoices(months, "Natter Ltd", day="20").items()
    return {name.replace("09", "10"): text.replace("C-", "N-7") for name, text in filed}


def test_another_senders_like_items_stay_in_the_yearly_cost():
    files = card(range(1, 9)) | named_alike(range(1, 9))
    assert figures(files | invoices([2])) == figures(files)


def test_a_payment_stands_in_for_an_invoice_that_is_missing_among_other_senders():
    files = card(range(1, 7)) | named_alike(range(1, 7)) | invoices([1, 2, 4, 5, 6])
    assert figures(files) == (6 * 136 + 12, 12 * 136 + 24)


def test_a_summarys_month_fills_no_gap_in_other_bills():
    power = (412.37, 398.10, 351.92, 300.45)
    files = bills("power", power[1:], first=10) | bills("gas", [90] * 8) | bills("gas", [90] * 3, first=10)
    assert figures(files | {"power summary.csv": monthly(power, first=9)})[1] == figures(files)[1]


def test_a_bill_that_is_named_as_a_summary_may_have_anothers_list_price():
    names = {"gym/Account summary": "Gym", "chat/bill": "Seats"}
    files = {
        f"{name} {month(at)}.csv": f"Description,Amount\n{words},39.99\n{words} extras,10\n"
        for name, words in names.items()
        for at in (1, 2)
    }
    assert figures(files)[0] == 199.96


def test_a_summary_that_names_its_subject_is_not_of_the_other_bills():
    payroll = {x.replace("Monthly", "Payroll"): text for x, text in summaries((1, 2), more=9).items()}
    assert figures(PAPERS | payroll)[0] == pytest.approx(figures(PAPERS)[0] + 335.3)
