"""From a bundle to its baseline."""

import csv
import io
from decimal import Decimal

from savefold.baseline.lines import Baseline, HeaderMemory, Line, Source
from savefold.bundle.data import Initiative
from savefold.bundle.read import Bundle
from savefold.common.problems import Question
from savefold.common.text import decode


def read_baseline(bundle: Bundle, remembered: HeaderMemory | None = None) -> Baseline:
    lines = [
        Line(
            id=row["code"],
            code=row["code"],
            description=row["description"],
            amount=Decimal(row["amount"]),
            source=Source(file, number),
            quantity=Decimal(row["quantity"]),
            unit=row["unit"],
            unit_price=Decimal(row["unit_price"]),
            category=row.get("category", ""),
            per=bundle.project.recurs,
        )
        for file, data in bundle.assets.items()
        if file.endswith(".csv")
        for number, row in enumerate(csv.DictReader(io.StringIO(decode(data, file))), 2)
    ]
    lines += [
        Line(
            item.id,
            item.title,
            Decimal(f"{item.annual_cost:.15g}"),
            Source(item.concept_file),
            category="initiative",
            per="yearly",
        )
        for item in bundle.all(Initiative)
    ]
    questions = () if lines else (Question(message="This bundle has no cost table. Add one."),)
    return Baseline(tuple(lines), bundle.project.currency, questions)
