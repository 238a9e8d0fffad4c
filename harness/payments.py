"""Invented monthly ledgers of payments and of meters' bills, for tests and benchmarks."""

import csv
import random
from itertools import product

import xlsxwriter

HEADER = ["Date", "Supplier", "Invoice number", "Description", "Category", "Amount"]
METER_HEADER = ["Bill date", "Supplier", "Meter", "Description", "Quantity", "Unit", "Amount"]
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


def meter_bills(count, month):
    """One bill for each of so many meters, which differ in size and pay one tariff."""
    chance, rows = random.Random(month), []
    for at in range(count):
        used = round((200 + at) * chance.uniform(0.9, 1.1), 1)
        amount = round(20 + 0.12 * used, 2)
        rows.append([f"{month}-28", "Grid Power Ltd", f"M{at:06}", "Electricity", used, "kWh", amount])
    return rows


def write_payments(path, rows, header=HEADER):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".csv":
        with open(path, "w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    else:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for at, row in enumerate([header, *rows]):
                sheet.write_row(at, 0, row)
    return path
