"""Invoices and credit notes in UBL, which Peppol uses."""

from typing import TYPE_CHECKING

from savefold.tables.formats.xml import number_at, text_at
from savefold.tables.table import Cell, Contents, Table

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_HEADER = (
    "Code",
    "Description",
    "Quantity",
    "Unit",
    "Unit price",
    "Amount",
    "Currency",
    "Supplier",
    "Invoice number",
    "Date",
)
_CREDIT_NOTE = "381"
_UNITS = dict.fromkeys(("C62", "EA", "H87", "NAR", "PCE", "XPP"), "each") | {
    "HUR": "hour", "DAY": "day", "WEE": "week", "MON": "month", "ANN": "year", "LS": "lump sum", "SET": "set",
    "MTR": "m", "KMT": "km", "MTK": "m2", "MTQ": "m3", "KGM": "kg", "TNE": "tonne", "LTR": "l", "KWH": "kWh",
}  # fmt: skip


def read_ubl(file: str, root: "Element") -> Contents:
    """The net amounts. The invoice may stand inside the envelope that it was sent in."""
    tables, remarks = [], []
    for each in root.iter():
        if each.tag in ("Invoice", "CreditNote") and each.find(f"{each.tag}Line") is not None:
            tables.append((text_at(each, "ID"), _rows(file, each)))
            if tax := number_at(file, each, "TaxTotal/TaxAmount"):
                remarks.append(f"its tax of {tax:,} is not counted.")
    return Contents(
        [Table(file, name if len(tables) > 1 else None, rows.copy, signed=True) for name, rows in tables],
        remarks=remarks,
    )


def _rows(file: str, invoice: "Element") -> list[list[Cell]]:
    stated = number_at(file, invoice, "LegalMonetaryTotal/LineExtensionAmount")
    # A credit note states what is given back as positive amounts.
    credits = invoice.tag == "CreditNote" or (
        text_at(invoice, "InvoiceTypeCode") == _CREDIT_NOTE and (stated or 0) >= 0
    )
    sign = -1 if credits else 1
    party = "AccountingSupplierParty/Party"
    supplier = text_at(invoice, f"{party}/PartyName/Name", f"{party}/PartyLegalEntity/RegistrationName")
    source = [supplier, text_at(invoice, "ID"), text_at(invoice, "IssueDate")[:10]]
    currency = text_at(invoice, "DocumentCurrencyCode")
    rows: list[list[Cell]] = [list(_HEADER)]
    for line in invoice.iterfind(f"{invoice.tag}Line"):
        counted = "CreditedQuantity" if invoice.tag == "CreditNote" else "InvoicedQuantity"
        amount, quantity = number_at(file, line, "LineExtensionAmount"), number_at(file, line, counted) or 1
        price, per = (
            number_at(file, line, "Price/PriceAmount"),
            number_at(file, line, "Price/BaseQuantity") or 1,
        )
        if amount is not None and (price is None or abs(quantity * price / per - amount) > 0.01):
            price, per = amount, quantity  # The line has allowances or charges of its own.
        unit = _attribute(line, counted, "unitCode")
        rows.append(
            [
                text_at(line, "Item/SellersItemIdentification/ID"),
                text_at(line, "Item/Name", "Item/Description", "Note") or f"Line {text_at(line, 'ID')}",
                float(sign * quantity),
                _UNITS.get(unit, unit),
                "" if price is None else float(price / per),
                "" if amount is None else float(sign * amount),
                _attribute(line, "LineExtensionAmount", "currencyID") or currency,
                *source,
            ]
        )
    for extra in invoice.iterfind("AllowanceCharge"):
        charged = text_at(extra, "ChargeIndicator").lower() in ("true", "1")
        amount = number_at(file, extra, "Amount")
        if amount:
            amount *= 1 if charged else -1
            stated = None if stated is None else stated + amount
            reason = text_at(extra, "AllowanceChargeReason") or ("Charge" if charged else "Allowance")
            unit = _attribute(extra, "Amount", "currencyID") or currency
            rows.append(["", reason, sign, "lump sum", float(amount), float(sign * amount), unit, *source])
    return rows if stated is None else [*rows, ["", "Total", "", "", "", float(sign * stated)]]


def _attribute(parent: "Element", path: str, name: str) -> str:
    return "" if (found := parent.find(path)) is None else found.get(name, "")
