"""Workbooks as people see them."""

import io
import zipfile

import pytest

from savefold.tables.formats import read_tables
from savefold.tables.formats.appearance import PERCENT, cell_format
from savefold.tables.table import CellFormat
from tests.baseline.styles import read
from tests.tables.samples import ods, workbook, zipped


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("General", None),
        ("#,##0.00;[Red](#,##0.00)", None),
        ("[$-409]d-mmm-yy", None),
        ("#,##0.00\\ [$€-407];-#,##0.00\\ [$€-407]", CellFormat("€")),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', CellFormat("$")),
        ("#,##0.00_ \\k\\r", CellFormat("kr")),
        ("#,##0_€", None),
        ("£#,##0", CellFormat("£")),
        ("#,##0,", CellFormat("", 1000)),
        ('0.0,, "MNOK"', CellFormat("MNOK", 10**6)),
        ("0.0%", PERCENT),
    ],
)
def test_a_format_code_gives_its_text_and_divisor(code, shown):
    assert cell_format(code) == shown


def priced(sheet, style):
    sheet.write_row(0, 0, ["Description", "Amount"])
    sheet.write(0, 1, "Amount", style("0 [$€-407]"))
    sheet.write_column(1, 0, ["Survey", "Uplift", "Piling"])
    sheet.write(1, 1, 1250, style("0 [$€-407]"))
    sheet.write(2, 1, 0.04125, style("0.0%"))
    sheet.write(3, 1, 8_400_000, style("#,##0,"))


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


@pytest.mark.parametrize("order", [b'<c r="B2" s="1">', b'<c s="1" t="n" r="B2">'])
def test_numbers_keep_their_formats_and_a_percentage_is_spelt_out(order):
    (table,) = read_tables("a.xlsx", edited(workbook(priced), b'<c r="B2" s="1">', order))
    assert [row[1] for row in table.rows] == ["Amount", 1250, "4.1250%", 8_400_000]
    assert table.formats(1) == {1: CellFormat("€"), 3: CellFormat("", 1000)} and table.formats(0) == {}


def test_a_merged_text_fills_its_priced_rows_and_a_merged_amount_counts_once():
    def fill(sheet, style):
        sheet.merge_range("A1:A2", "Supplier")
        sheet.write_row("B1", ["Description", "Amount"])
        sheet.merge_range("A3:A5", "Acme")
        sheet.write_column("B3", ["Doors", "Frames", "Locks"])
        sheet.merge_range("C3:C4", 900)
        sheet.write_column("C4", [900, 75])

    (table,) = read_tables("a.xlsx", workbook(fill))
    assert table.rows[1:] == [
        ["", "", ""],
        ["Acme", "Doors", 900],
        ["Acme", "Frames", ""],
        ["Acme", "Locks", 75],
    ]


def with_formulas(*values):
    def fill(sheet, style):
        sheet.write_row(0, 0, ["Description", "Amount"])
        for at, value in enumerate(values, 1):
            sheet.write(at, 0, f"Stage {at}")
            sheet.write_formula(at, 1, f"={at}*70", None, value)

    return workbook(fill)


@pytest.mark.parametrize(
    ("data", "cells"),
    [
        (edited(with_formulas(70, 140), b"<v>140</v>", b""), [70, "=2*70"]),
        (with_formulas(0, 0), ["=1*70", "=2*70"]),
        (with_formulas(70, 0), [70, 0]),
    ],
    ids=["no value", "zeros for values", "a true zero"],
)
def test_a_formula_that_was_never_calculated_is_shown(data, cells):
    assert [row[1] for row in read_tables("a.xlsx", data)[0].rows[1:]] == cells


def test_an_amount_that_was_never_calculated_is_a_question():
    (question,) = read({"a.xlsx": edited(with_formulas(70, 140, 215), b"<v>140</v>", b"")}).questions
    assert "=2*70" in question.message


@pytest.mark.parametrize("width", [3, 4], ids=["no amounts", "amounts"])
@pytest.mark.parametrize("share", [1, 2], ids=["quantity", "price"])
def test_a_factor_shown_as_a_percentage_is_a_share(width, share):
    def fill(sheet, style):
        header = ["Description", "Quantity", "Unit price", "Amount"]
        rows = [["Kerb", 10, 12, 120], ["Gully", 3, 71, 213], ["Design", 4000, 4000, 1000]]
        for at, row in enumerate([header, *rows]):
            sheet.write_row(at, 0, row[:width])
        sheet.write(3, share, 0.25, style("0%"))

    assert read({"a.xlsx": workbook(fill)}).total == 1333


def test_an_open_document_sheet_gives_the_same():
    def cell(shown, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"

    covered = "<table:covered-table-cell/>"
    rows = [
        cell("Acme", 'office:value-type="string" table:number-rows-spanned="2"')
        + cell("1.250 €", 'office:value-type="currency" office:currency="EUR" office:value="1250"'),
        covered + cell("8.400", 'office:value-type="float" office:value="8400000"'),
        cell("Uplift") + cell("4 %", 'office:value-type="percentage" office:value="0.04"'),
        cell("Piling") + '<table:table-cell table:formula="of:=2*70"/>',
    ]
    (table,) = read_tables("a.ods", ods(rows, '<number:number number:display-factor="1000"/>'))
    assert table.rows == [["Acme", 1250], ["Acme", 8_400_000], ["Uplift", "4%"], ["Piling", "=2*70"]]
    assert table.formats(1) == {0: CellFormat("EUR"), 1: CellFormat("", 1000)}


def test_an_old_workbook_gives_the_same():
    import xlwt

    book, data = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("A")
    sheet.write_merge(0, 1, 0, 0, "Acme")
    for at, (value, code) in enumerate([(1250, "0 [$€-407]"), (8_400_000, "#,##0,"), (0.04, "0%")]):
        sheet.write(at, 1, value, xlwt.easyxf(num_format_str=code))
    book.save(data)
    (table,) = read_tables("a.xls", data.getvalue())
    assert table.rows == [["Acme", 1250], ["Acme", 8_400_000], ["", "4%"]]
    assert table.formats(1) == {0: CellFormat("€"), 1: CellFormat("", 1000)}
