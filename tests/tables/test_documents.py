"""Word, UBL and GAEB files, packed files, and the encodings of text."""

import gzip
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from savefold.common.errors import InputError
from savefold.common.text import decode
from savefold.tables.formats import read_document, read_tables
from tests.baseline.styles import read
from tests.tables.samples import (
    CSV,
    bill,
    category,
    cell,
    invoice,
    invoice_line,
    item,
    items,
    run,
    table,
    word,
    zipped,
)

PRICES = table(["Description", "Amount"], ["Scaffold", "1,150.00"], ["Skip hire", "320.00"])
CABLES = invoice_line("Cable", 250, "40.00", "100.00", per=100) + invoice_line("Conduit", 10, "9.00", "81.00")
BID = bill(
    items(item(10, Qty=12, UP="1.250", IT="15.00"), item(20, UP="7.50", IT="300.00"), item(30, Qty=5, UP=9)),
    "<Total>315.00</Total>",
    84,
)


def amounts(files):
    baseline = read(files)
    assert baseline.questions == ()
    return [(line.description, line.amount) for line in baseline.lines]


def test_a_word_table_is_read_as_it_is_shown():
    changed = "<w:del><w:r><w:delText>9</w:delText></w:r></w:del>" + f"<w:ins>{run('1,2')}</w:ins>{run('00')}"
    data = word(
        f"<w:p>{run('All prices in EUR')}</w:p>"
        + table(
            ["Supplier", "Description", "Amount"],
            [cell("Acme", '<w:vMerge w:val="restart"/>'), "Doors", changed],
            [cell("", "<w:vMerge/>"), "Locks", f"<w:sdt><w:sdtContent>{cell('75')}</w:sdtContent></w:sdt>"],
            ["<w:trPr><w:del/></w:trPr>", "Acme", "Gates", "5,000"],
            [cell("Total", '<w:gridSpan w:val="2"/>'), "1,275"],
        )
    )
    baseline = read({"offer.docx": data})
    assert [(line.supplier, line.amount) for line in baseline.lines] == [("Acme", 1200), ("Acme", 75)]
    assert (baseline.currency, baseline.questions) == ("EUR", ())


def test_a_word_table_inside_a_cell_is_read_once():
    data = word(table(["Our offer"], [f"<w:tc>{PRICES}<w:p/></w:tc>"]))
    assert read({"offer.docx": data}).total == 1470


def test_a_raised_footnote_mark_is_no_digit():
    mark = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r>'
    (found,) = read_tables("a.docx", word(table(["Description", "Amount"], ["Doors", run("120") + mark])))
    assert found.rows[1][1] == "120¹"


def test_an_invoice_gives_its_net_lines_with_allowances_and_charges():
    extra = "".join(
        f"<a:AllowanceCharge><b:ChargeIndicator>{charged}</b:ChargeIndicator><b:AllowanceChargeReason>{reason}"
        f"</b:AllowanceChargeReason><b:Amount>{amount}</b:Amount></a:AllowanceCharge>"
        for charged, reason, amount in (("true", "Freight", "19.00"), ("false", "Loyalty", "6.00"))
    )
    tax = "<a:TaxTotal><b:TaxAmount>48.50</b:TaxAmount></a:TaxTotal>"
    baseline = read({"a.xml": invoice(CABLES, "181.00", extra + tax)})
    assert [(line.description, line.unit_price, line.amount) for line in baseline.lines] == [
        ("Cable", Decimal("0.4"), 100),
        ("Conduit", Decimal("8.1"), 81),
        ("Freight", 19, 19),
        ("Loyalty", -6, -6),
    ]
    first = baseline.lines[0]
    assert (first.unit, first.supplier, first.date, baseline.currency) == (
        "m",
        "Norrkabel AB",
        date(2026, 3, 4),
        "SEK",
    )
    assert ["48.50" in notice.message for notice in baseline.notices] == [True]


def test_a_credit_note_is_taken_off():
    note = invoice(invoice_line("Conduit", 2, "9.00", "18.00", kind="CreditNote"), "18.00", kind="CreditNote")
    assert amounts({"note.xml": note}) == [("Conduit", -18)]
    coded = invoice(CABLES, "181.00", "<b:InvoiceTypeCode>381</b:InvoiceTypeCode>")
    assert read({"note.xml": coded}).total == -181


def test_an_invoice_is_found_inside_its_envelope():
    assert (
        read(
            {"a.xml": f"<StandardBusinessDocument><Header/>{invoice(CABLES, 181)}</StandardBusinessDocument>"}
        ).total
        == 181
    )


def test_an_invoice_whose_lines_miss_its_total_is_a_question():
    assert "500" in read({"a.xml": invoice(CABLES, 500)}).questions[0].message


def test_a_contract_counts_what_its_total_counts():
    walls = items(
        item(10, "Blockwork", Qty="20.000", QU="m2", UP="41.500", IT="830.00"),
        item(20, "Lime render", ALNGroupNo=1, ALNSerNo=0, Qty=20, UP=11),
        item(21, "Clay render", ALNGroupNo=1, ALNSerNo=1, Qty=20, UP=19),
        item(30, "Oak door", ALNGroupNo=2, ALNSerNo=0, Accepted="BasReject", Qty=1, UP=700),
        item(31, "Pine door", ALNGroupNo=2, ALNSerNo=1, Accepted="AltAccept", Qty=1, UP=410),
        item(40, "Pumping", Provis="WithoutTotal", Qty=8, UP=35),
        item(50, "Heating", Provis="WithTotal", Qty=4, UP=30, DiscountPcnt=10),
        item(60, "Sills", NotAppl="Yes", Qty=4, UP=30, IT=120),
    )
    site = items(
        item(10, "Site set-up", LumpSumItem="Yes", UP=500),
        item(20, "Night work", "MarkupItem", ITMarkup=500, IT=45),
    )
    discount = (
        "<Totals><Total>545</Total><DiscountAmt>25</DiscountAmt><TotAfterDisc>520</TotAfterDisc></Totals>"
    )
    body = category("01", "Shell", category("02", "Walls", walls)) + category("02", "Site", site, discount)
    baseline = read({"a.x86": bill(body, "<Total>2088.00</Total>")})
    assert [line.amount for line in baseline.lines] == [830, 220, 410, 108, 500, 45, -25]
    first = baseline.lines[0]
    assert (first.code, first.description, first.attributes["section"], baseline.currency) == (
        "01.02.10",
        "Blockwork",
        "Walls",
        "EUR",
    )
    assert any("01.02.21, 01.02.30, 01.02.40 and 01.02.60" in notice.message for notice in baseline.notices)


def test_a_bid_without_texts_or_quantities_is_read():
    assert [(line.quantity, line.amount) for line in read({"a.x84": BID}).lines] == [(12, 15), (40, 300)]


def test_a_call_for_bids_has_no_prices_and_stops_nothing():
    call = bill(items(item(10, "Blockwork", Qty=20, QU="m2"), item(20, "Render", Qty=35, QU="m2")), phase=83)
    assert "unpriced" in read({"a.x83": call}).questions[0].message
    assert amounts({"a.x83": call, "a.x84": BID}) == amounts({"a.x84": BID})


@pytest.mark.parametrize("entity", ['"1"', 'SYSTEM "prices.txt"'])
def test_an_entity_is_refused(entity):
    with pytest.raises(InputError, match="entities"):
        read_tables("a.x84", f"<!DOCTYPE GAEB [<!ENTITY e {entity}>]>{BID.replace('7.50', '&e;')}".encode())


@pytest.mark.parametrize(
    ("name", "data", "total"),
    [("a.csv", CSV, 338), ("a.docx", word(PRICES), 1470), ("a.x84", BID.encode(), 315)],
    ids=["csv", "word", "gaeb"],
)
def test_a_packed_file_reads_as_it_does_unpacked(name, data, total):
    packed = zipped({f"in/{name}": data, f"__MACOSX/in/._{name}": b"\0\5", "photo.jpg": b"\xff\xd8"})
    for files in (
        {f"{name}.gz": gzip.compress(data)},
        {"a.zip": packed},
        {"a.zip.gz": gzip.compress(packed)},
    ):
        assert sum(amount for _, amount in amounts(files)) == total


def test_a_download_that_the_browser_unpacked_is_read():
    assert read({"a.csv.gz": CSV}).total == 338


def test_the_files_of_a_zip_are_its_sheets():
    files = {"a.zip": zipped({"roads.csv": CSV, "copy.csv": CSV, "site.docx": word(PRICES)})}
    (question,) = read(files).questions
    together = next(choice for choice in question.candidates if choice.total == 1808)
    assert read(files | {"answer.md": together.concept}).total == 1808


def test_a_damaged_export_is_a_question_even_when_it_is_packed():
    assert "damaged" in read({"a.csv": CSV, "b.csv.gz": gzip.compress(CSV)[:-12]}).questions[0].message


UNRELATED = {
    "pom.xml": b"<project><version>4.1</version><price>12.50</price></project>",
    "broken.xml": b"<GAEB><Award>",
    "minutes.docx": word(
        table(["Name", "Room", "Telephone"], ["Ann Lee", "214", "5550142"], ["Bo Dahl", "310", "5550199"])
    ),
    "samples.docx": word(
        table(["Borehole", "Depth", "Value"], ["North", "2.5", "14.20"], ["South", "4.0", "11.75"])
    ),
    "letter.docx": word(f"<w:p>{run('We expect to pay about 5,000 EUR.')}</w:p>"),
    "photos.zip": zipped({"site.jpg": b"\xff\xd8", "notes.md": "| Item | Amount |\n|-|-|\n| Crane | 90 |"}),
    "survey.zip": zipped(
        {"points.csv": "id,x,y\n1,5021.25,8830.10\n2,5034.75,8841.60\n", "staff.csv": "name,role\nAnn,lead"}
    ),
    "half.zip": zipped({"a.csv": CSV})[:60],
    "server.log.gz": gzip.compress(b"12:00 started\n12:05 served   14\n12:06 served   19\n"),
}


@pytest.mark.parametrize("name", UNRELATED)
def test_an_unrelated_file_neither_stops_a_project_nor_adds_to_it(name):
    assert amounts({"costs.csv": CSV, name: UNRELATED[name]}) == amounts({"costs.csv": CSV})


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.csv.gz", lambda: gzip.compress(bytes(1 << 20)) * 70, "too large when unpacked"),
        ("a.zip", lambda: zipped({"a.csv": bytes(70 << 20)}), "too large when unpacked"),
        (
            "a.zip",
            lambda: zipped(dict.fromkeys(("a.docx", "b.docx"), zipped({"word/media/a": bytes(40 << 20)}))),
            "too large when unpacked",
        ),
        ("a.zip", lambda: zipped({f"{at}.csv": "" for at in range(10_001)}), "too many files"),
        ("a.zip", lambda: zipped({"b.zip": zipped({"c.zip": zipped({"a.csv": CSV})})}), "too many times"),
        ("a.zip", lambda: zipped({"a.csv": zipped({"a.csv": zipped({"a.csv": CSV})})}), "too many times"),
        ("a.zip", lambda: zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "unusual way"),
        ("a.x84", lambda: b"<GAEB>" * 200 + b"</GAEB>" * 200, "100 deep"),
        ("a.x84", lambda: BID.replace("7.50", "7,50").encode(), "`7,50`, which is not a number"),
    ],
)
def test_a_file_past_a_limit_is_refused_with_the_cause(name, make, words):
    with pytest.raises(InputError, match=words):
        read_document(name, make())


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Popis;Množství;Cena\nZemní práce;12;400\nStřecha;3;900\n"),
        ("cp1250", "Opis;Ilość;Wartość\nŚciany działowe;12;400\n"),
        ("cp1251", "Наименование;Сумма\nЗемляные работы;400\n"),
        ("cp1252", "Item,Unit,Amount\n" + "Topsoil,m³,£1200\nTurf,m²,£310\n" * 20),
        ("cp1252", "Désignation;Montant\nCâble à poser;400\nPièce;90\nCrème;12\n"),
        ("cp1252", "Tekst;Beløp\nGrøft;400\nBærelag;90\n"),
    ],
)
def test_text_in_a_windows_code_page_keeps_its_letters(encoding, text):
    assert decode(text.encode(encoding)) == text
