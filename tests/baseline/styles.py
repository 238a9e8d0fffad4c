"""Renders a table as people, locales and programs save it."""

import csv
import io
import zipfile
from decimal import Decimal
from html import escape

import xlsxwriter

from harness.pdf import page_of, pdf_of
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle

HEADERS = [
    ("code", "description", "quantity", "unit", "unit_price", "amount"),
    ("Item No.", "DESCRIPTION", "Qty", "UoM", "Rate", "Total"),
    ("Postnr", "Beskrivelse", "Mengde", "Enhet", "Enhetspris", "Sum"),
    ("Pos.", "Bezeichnung", "Menge", "Einheit", "Einzelpreis", "Gesamtpreis"),
    ("N°", "Désignation", "Qté", "Unité", "Prix unitaire HT", "Montant HT"),
    ("Código", "Descripción", "Cantidad", "Unidad", "Precio", "Importe"),
    ("Item", "Descrição", "Quantidade", "Und", "Preço unitário", "Preço total"),
    ("Tunnus", "Nimike", "Määrä", "Yksikkö", "Hinta", "Yhteensä"),
]
# The thousands separator, the decimal mark, and how money stands around the number.
LOCALES = [
    ("", ".", "{}"),
    (",", ".", "${}"),
    (".", ",", "R$ {}"),
    ("\xa0", ",", "{} €"),
    (" ", ",", "kr {}"),
    ("'", ".", "{}"),
    ("", ",", "{}"),
]


class Money(Decimal):
    pass


def read(files, remembered=None):
    files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    return read_baseline(read_bundle("test", files), remembered)


def spelt(cell, locale, brackets=False):
    if not isinstance(cell, Decimal):
        return cell
    group, mark, shape = locale
    digits = f"{abs(cell):,.2f}" if isinstance(cell, Money) else f"{abs(cell):,f}"
    text = digits.translate({ord(","): group, ord("."): mark})
    text = shape.format(text) if isinstance(cell, Money) else text
    return text if cell >= 0 else f"({text})" if brackets else f"-{text}"


def as_csv(rows, separator=",", encoding="utf-8", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, [float(cell) if isinstance(cell, Decimal) else cell for cell in row])
    return data.getvalue()


def as_ods(rows):
    def cell(value):
        if isinstance(value, Decimal):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return (
            "<table:table-cell "
            f'office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        )

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row or ['']))}</table:table-row>" for row in rows)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="A">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return data.getvalue()


def as_html(rows):
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<html><body><table>{body}</table></body></html>".encode()


def as_markdown(rows):
    lines = [f"| {' | '.join(row)} |" for row in rows if len(row) > 1]
    return "\n".join([lines[0], "|---" * 6 + "|", *lines[1:]]).encode()


def as_fixed_width(rows):
    widths = [max(len(row[at]) for row in rows if len(row) > 1) for at in range(6)]
    pads = (str.ljust, str.ljust, str.rjust, str.ljust, str.rjust, str.rjust)
    return "\n".join(
        "   ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=False))
        for row in rows
    ).encode()


def as_pdf(rows):
    return pdf_of([page_of(rows, top=22)])
