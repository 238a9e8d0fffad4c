"""Invented monthly ledgers of payments, for tests and benchmarks."""

import csv
import random
from itertools import product

import xlsxwriter

HEADER = ["Date", "Supplier", "Invoice number", "Description", "Category", "Amount"]
_NAMES = "Acme Birch Cedar Delta Eagle Falcon Granite Harbour Iris Juniper Kestrel Lark Maple Nettle Oak Pine"
_TRADES = "Supplies Services Trading Works Systems Logistics Foods Energy Print Care Hire Security"
_SUPPLIERS = [f"{name} {trade} Ltd" for name, trade in product(_NAMES.split(), _TRADES.split())]
_BOUGHT = [
    "Stationery",
    "Cleaning",
    "Repairs",
    "Consultancy",
    "Licences",
    "Fuel",
    "Catering",
    "Training",
    "Postage",
    "Equipment",
]


def payments(count, month):
    """The same for each `month`, such as `2026-01`, in the order of their days. One of them is paid twice."""
    chance = random.Random(month)
    rows = []
    for at in range(count):
        supplier = chance.randrange(len(_SUPPLIERS))
        bought = _BOUGHT[(supplier + chance.randrange(3)) % len(_BOUGHT)]
        day, invoice = f"{month}-{1 + 28 * at // count:02}", f"INV{month.replace('-', '')}{at:06}"
        amount = round(chance.lognormvariate(6, 1.2), 2)
        rows.append([day, _SUPPLIERS[supplier], invoice, bought, f"Department {supplier % 7}", amount])
    rows[0][-1] = 50_000.25
    return [rows[0], *rows]


def write_payments(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".csv":
        with open(path, "w", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
    else:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate([HEADER, *rows]):
                sheet.write_row(at, 0, row)
    return path
