"""A quote is found in a document as a person would find it, and cited so that a person can."""

import pytest

import savefold
from harness.office import COSTS, measure
from harness.pdf import page_of, pdf_of, report_of
from savefold.bundle.read import read_bundle
from savefold.bundle.stray import has_secrecy_mark
from savefold.common.errors import InputError
from savefold.tables.formats import read_document
from savefold.tables.formats.text import extract_text
from tests.tables.samples import cell, run, word_xml, zipped

REPORT = report_of(
    5,
    {
        2: "The “coarse” layer can be sub-\nstantially thinner, by 120 mm\nor 1,200 m3. "
        "The well-known rock is",
        3: "hard enough to crush.",
        5: "hard enough to crush.",
    },
)


def place(file, data, quote, page=None):
    try:
        passage = read_bundle("p", {file: data}).quoted(file, quote, page)
    except InputError as error:
        return str(error)
    return passage.page or passage.where


def paragraph(text, own="", of_run=""):
    return f"<w:p><w:pPr>{own}</w:pPr><w:r><w:rPr>{of_run}</w:rPr><w:t>{text}</w:t></w:r></w:p>"


@pytest.mark.parametrize(
    ("quote", "page"),
    [
        ('the "coarse" layer can be substantially thinner', 2),
        ("by 120 mm or 1,200 m³", 2),
        ("The well‐known rock is hard enough to crush.", 2),
        ("hard enough to crush", 3),
        ("ﬁrm clay", 1),
    ],
)
def test_a_quote_is_found_through_typesetting_and_a_page_break(quote, page):
    assert place("r.pdf", REPORT, quote) == page


@pytest.mark.parametrize(
    "quote", ["thinner, by 12", "mm or 1", "200 m3", "by 1 20 mm", "layer can be thinner"]
)
def test_a_quote_may_neither_cut_a_number_nor_skip_words(quote):
    assert "does not stand" in place("r.pdf", REPORT, quote)


def test_a_page_chooses_among_the_places_but_is_never_taken_on_trust():
    assert [place("r.pdf", REPORT, "hard enough to crush", page) for page in (5, 1, 99)] == [5, 3, 3]


@pytest.mark.parametrize(
    ("before", "after", "seen"),
    [
        (b"3 Tr", b"", False),
        (b"1 g", b"", False),
        (b".1 0 0 .1 0 0 cm", b"", False),
        (b"1 0 0 1 900 0 cm", b"", False),
        (b"", b"0 g 20 730 200 18 re f", False),
        (b"0 g 20 730 200 18 re f 1 g", b"", True),
        (b"", b"0 0 50 50 re W n 0 g 0 0 595 842 re f", True),
        (b".9 g 20 730 200 18 re f 0 g", b"", True),
        (b"", b".4 w 30 737 m 64 737 l S", False),
        (b"", b".4 w 30 734 m 64 734 l S", True),
        (b"", b".4 w 10 737 m 500 737 l S", True),
    ],
)
def test_only_the_text_that_a_pdf_shows_can_be_quoted(before, after, seen):
    data = pdf_of(
        [page_of([["Plain words"]])],
        drawn=b"q %s BT /F 7 Tf 30 735 Td (Odd words) Tj ET %s Q" % (before, after),
    )
    assert (place("r.pdf", data, "Odd words") == 1) == seen
    assert place("r.pdf", data, "Plain words") == 1


def test_a_footnote_mark_in_a_pdf_is_no_digit_of_the_number_before_it():
    data = pdf_of([[]], drawn=b"BT /F 9 Tf 30 735 Td (Up to 30) Tj /F 5 Tf 3 Ts (1) Tj ET")
    assert extract_text("r.pdf", data).pages[0].strip() == "Up to 30¹"


def test_a_word_file_is_cited_by_heading_and_paragraph_without_what_it_hides():
    styles = '<styles><style styleId="O1"><name val="heading 1"/></style>'
    styles += '<style styleId="Q"><rPr><vanish/></rPr></style></styles>'
    hiding = (
        "<w:vanish/>",
        "<w:strike/>",
        '<w:rStyle w:val="Q"/>',
        '<w:color w:val="FFFFFF"/>',
        '<w:sz w:val="2"/>',
    )
    body = paragraph("Preface") + paragraph("Ground", '<w:pStyle w:val="O1"/>') + paragraph("It is firm.")
    body += (
        "".join(paragraph("unseen", of_run=how) for how in hiding)
        + f"<w:p><w:del>{run('unseen')}</w:del></w:p>"
    )
    body += f"<w:tbl><w:tr>{cell('Peak')}{cell('420')}</w:tr></w:tbl>"
    data = zipped({"word/document.xml": word_xml(body), "word/styles.xml": styles})
    assert place("r.docx", data, "preface") == "paragraph 1"
    assert place("r.docx", data, "Peak 420") == 'paragraph 2 under "Ground"'
    assert "does not stand" in place("r.docx", data, "unseen")


def test_a_web_page_is_cited_by_heading_and_paragraph_without_what_it_hides():
    page = b"""<title>unseen</title><style>.a,.b{display:none} @media print{h2{display:none}}</style>
        <h2>Ground</h2><p>It is <b>fi</b>rm&nbsp;here.<script>unseen()</script><!-- unseen --></p>
        <p class=b>unseen</p><div hidden><p>unseen</p></div><p style="font-size:0">unseen</p>
        <p style="color:#fff">unseen</p><del>unseen</del>
        <table><tr><td bgcolor=navy><p style="color:white">Peak</p><td>420<sup>1</sup></table>"""
    assert place("r.html", page, "is firm here") == 'paragraph 1 under "Ground"'
    assert place("r.html", page, "Peak 420") == 'paragraph 2 under "Ground"'
    assert "does not stand" in place("r.html", page, "unseen")


def test_a_web_page_is_searched_for_tables_also_after_it_was_quoted():
    page = b"<html><p>It is firm.</p>"
    assert place("r.html", page, "is firm") and "firm" in read_document("r.html", page).prose


def test_a_text_file_is_cited_by_line():
    text = "Minutes\r\n" + "Nothing new.\r\n" * 400 + "The café is\r\nclosed."
    assert place("m.txt", text.encode("utf-16"), "café is closed") == "line 402"


LOCKED = REPORT.replace(
    b"<</Root",
    b"<</ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<%s>/U<%s>>>/Root" % ((b"11" * 32,) * 2),
)


@pytest.mark.parametrize(
    ("file", "data", "cause"),
    [
        ("scan.pdf", pdf_of([[]]), "no text, as with a scan"),
        ("locked.pdf", LOCKED, "encrypted"),
        ("torn.docx", b"PK\3\4", "damaged"),
        ("long.pdf", pdf_of([[]] * 1001), "the limit is 1,000 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_document_is_named_with_its_cause_and_stops_only_its_own_measure(file, data, cause):
    notes = {
        "a.md": measure("Sound", evidence=[{"file": "r.pdf", "quote": "rock is hard enough"}]),
        "b.md": measure("Unsound", "03.1", evidence=[{"file": file, "quote": "rock"}]),
    }
    texts = {name: text.encode() for name, text in {"costs.csv": COSTS, **notes}.items()}
    packet = savefold.analyse({**texts, "r.pdf": REPORT, file: data})
    ((proposal,), (rejection,)) = packet.proposals, packet.rejections
    assert proposal.evidence[-1].place == "r.pdf, page 2"
    assert file in rejection.reason and cause in rejection.reason


@pytest.mark.parametrize(
    ("line", "marked"),
    [
        ("Acme Ltd – Strictly confidential", True),
        ("Acme Ltd Confidential Page 3 of 9", True),
        ("Vertraulich | Angebot 12", True),
        ("Commercial in confidence", True),
        ("Unntatt offentlighet, offl. § 13", True),
        ("Commercial matters are confidential and were not discussed.", False),
        ("The supplier shall protect all Confidential\nInformation.", False),
        ("Personal data is kept confidential", False),
    ],
)
def test_a_stamp_is_found_among_the_other_parts_of_a_header(line, marked):
    assert has_secrecy_mark("report.pdf", f"Ground\n{line}\nIt is firm.") == marked
