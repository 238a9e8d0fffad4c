"""Numbers, units, record lists and limits."""

import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter

from savefold.baseline.records import find_header, read_records
from savefold.common.errors import InputError
from savefold.tables.currencies import scale_in
from savefold.tables.formats import read_tables
from savefold.tables.numbers import number
from savefold.tables.units import normal_unit


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 482 500,50", "1482500.5"),
        ("R$ 3.002,77", "3002.77"),
        ("(1,200)", "-1200"),
        ("kr 12,-", "12"),
        ("kr 1.200,-", "1200"),
        ("0,125", "0.125"),
        ("12,34,567.50", "1234567.5"),
        ("1'200.50", "1200.5"),
        ("−5", "-5"),
        ("120-", "-120"),
        ("$ (.62)", "-0.62"),
        ("1.2 MNOK", "1200000"),
        ("£1.5m", "1500000"),
        ("1.5E+3", "1500"),
        ("Rs.12", "12"),
        ("50 CR", "-50"),
    ],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert number(text) == Decimal(value)


@pytest.mark.parametrize(
    "text", ["1.2.3", "12 m2", "100-200", "NaN", "inf", "1e99", "2024-01-05", "12 34", "L0005"]
)
def test_other_text_is_not_a_number(text):
    assert number(text) is None


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("Amount (£000)", 1000),
        ("£'000", 1000),
        ("TEUR", 1000),
        ("k€", 1000),
        ("Betrag in 1.000 €", 1000),
        ("Mio. €", 10**6),
        ("$ in Millions", 10**6),
        ("mill. kr", 10**6),
        ("(en miles de euros)", 1000),
        ("Spend over £25,000", 1),
        ("Spend over £1,000", 1),
        ("Road works, 12 miles", 1),
        ("Old Mill Road", 1),
        ("shares in Thousands, $ in Millions", 10**6),
        ("(Dollars and shares in thousands)", 1000),
        ("Length in miles", 1),
        ("Contract for 1000 homes", 1),
        ("Price per 1000", 1),
    ],
)
def test_a_title_declares_a_scale_only_where_it_means_one(text, scale):
    assert scale_in(text, True) == scale


def test_units_get_one_spelling_and_different_units_stay_apart():
    assert {normal_unit(text) for text in ("m3", "M³", "cbm", "Cu. M")} == {"m3"}
    assert {normal_unit(text) for text in ("LSUM", "L.S.", "RS", "forfait")} == {"lump sum"}
    assert len({normal_unit(text) for text in ("Ton", "tonne", "m", "m2", "Bag")}) == 5


def prices(text):
    columns = {"date": ["dato"], "price": ["unit price"], "code": []}
    header = find_header("p.csv", read_tables("p.csv", text.encode()), columns, ["price"])
    return read_records(header, ["price"], ["price"], ["date"])


def test_records_are_found_under_a_title_in_any_locale():
    records = prices("History\n\nDATO;Unit_Price (NOK)\n01.02.2024;1 200,50\n\n13.02.2024;\n")
    assert records.columns == {"date": [date(2024, 2, 1), date(2024, 2, 13)], "price": [1200.5, None]}
    assert records.rows == [4, 6]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "date,price\n01/02/2024,5",
            "row 2: `date` is '01/02/2024', which could have either the day or the month first",
        ),
        ("date;price\n2024-01-02;1.200", "row 2: `price` is '1.200', which could have either"),
        ("date,price\n2024-01-02,cheap", "is not a number"),
        ("date,cost\n2024-01-02,5", "no column `price`"),
    ],
)
def test_a_broken_record_names_its_row_and_cause(text, words):
    with pytest.raises(InputError) as error:
        prices(text)
    assert words in str(error.value)


def test_a_workbook_that_unpacks_to_far_too_much_is_refused():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(70 * 1024**2))
    with pytest.raises(InputError, match="too large when unpacked"):
        read_tables("a.xlsx", data.getvalue())


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Amount")
        sheet.write(1_048_575, 1500, 1)
    with pytest.raises(InputError, match="60,000,000 cells"):
        read_tables("a.xlsx", data.getvalue())


def test_an_ods_sheet_that_repeats_a_cell_without_end_is_refused():
    data = io.BytesIO()
    cell = '<table:table-cell table:number-columns-repeated="50" office:value-type="string"/>'
    with zipfile.ZipFile(data, "w") as archive:
        row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
        archive.writestr("content.xml", f"<table:table >{row}</table:table>")
    with pytest.raises(InputError, match="too large"):
        read_tables("a.ods", data.getvalue())


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="5,000,000 rows"):
        read_tables("a.csv", b"a,1\n" * 5_000_001)


def test_a_long_text_that_very_many_cells_share_is_refused():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 30_000] * 3_000)
    with pytest.raises(InputError, match="too large when unpacked"):
        read_tables("a.xlsx", data.getvalue())


def test_a_total_below_the_records_is_not_one_of_them():
    assert prices("date,price\n2024-01-02,5\nTotal,5\n").rows == [2]
