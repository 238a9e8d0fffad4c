"""Synthetic price histories, and projects to set beside them."""

import csv
import io
from datetime import date, timedelta

import numpy as np

from harness import SEED
from harness.office import note
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.prices.reference import load_prices
from savefold.propose.price_rule import propose_by_price
from savefold.validate.evidence import ProjectEvidence

PIPE = "Sewer, Cl A, 12 inch"
FILE = "shared/prices/history.csv"


def table(rows, separator=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: 0 for row in rows for key in row}), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def agreed(count=10, level=100, year=2024, name="old", over=None, **columns):
    """Consistent prices of one item, a project each. `over` adds estimates at that multiple of the price."""
    rows = []
    for at in range(count):
        price = round(level * (1 + (at * 3 % 5 - 2) / 100), 4)
        row = {"date": f"{year}-{at % 12 + 1:02}-15", "project": f"{name}-{at}", "description": PIPE}
        row |= {"unit": "m", "quantity": 900 + at * 37 % 200, "price": price}
        rows.append(row | ({"estimate": round(price * over, 4)} if over else {}) | columns)
    return rows


def market(projects=150, items=30, seed=SEED):
    """Bulk is cheaper, each job has a price of its own, and estimators see that price through noise."""
    random, rows = np.random.default_rng(seed), []
    for project in range(projects):
        day = date(2024, 1, 1) + timedelta(days=project * 12 // projects * 28)
        for item in range(items):
            quantity = round(np.exp(random.normal(6, 1)) + 1)
            fair = (20 + 7 * item) * quantity**-0.15 * np.exp(random.normal(0, 0.15))
            estimate, price = np.round(fair * np.exp(random.normal((0.05, 0), (0.25, 0.1))), 2)
            row = {"date": day, "project": f"p{project}", "description": f"Item {item}", "unit": "m"}
            rows.append(row | {"quantity": quantity, "estimate": estimate, "price": price})
    return rows


def line(price=150, description=PIPE, quantity=1000, unit="m", code="L0005"):
    cells = {"code": code, "description": description, "quantity": quantity, "unit": unit}
    return cells | {"unit_price": price, "amount": price * quantity}


def reference(rows):
    return load_prices({FILE: table(rows)})


def evidence(lines, name="new", notes=None, **project):
    files = {"costs.csv": table(lines), "project.md": note("project", **project).encode()}
    bundle = read_bundle(name, files | {file: text.encode() for file, text in (notes or {}).items()})
    return ProjectEvidence(bundle, read_baseline(bundle))


def offers(rows, *lines, minimum=1000, **about):
    return propose_by_price(evidence(lines or [line()], **about), reference(rows), minimum)


def reduction(rows, *lines, **about):
    """Of the one proposal, or None."""
    found = offers(rows, *lines, **about).candidates
    assert len(found) <= 1
    return found[0].measure.effects[0].reduction if found else None
