"""Random tables in random styles read back as they were made, and no input crashes a reader."""

import random
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import seeds
from savefold.common.errors import InputError
from savefold.tables.formats import read_tables
from savefold.tables.numbers import number, numbers_of
from tests.baseline import styles
from tests.baseline.styles import HEADERS, LOCALES, Money, read, spelt

THINGS = ["Rock", "Asphalt, wearing course", "Kerb stone", 'Pipe 12"', "Grøft", "Béton", "Sign", "Topsoil"]
SECTIONS = ["Earthworks", "Drainage", "Pavement", "Lighting"]


def made_up(chance):
    """The rows of an estimate, and the code and amount of each of its lines."""
    rows, lines = [], []
    subtotals = chance.choice(["none", "labelled", "unlabelled", "bare", "leading"])
    coded = chance.random() < 0.7
    for place, section in enumerate(SECTIONS[: chance.randint(1, 4)], 1):
        own = []
        for item in range(1, chance.randint(3, 8)):
            quantity = Decimal(chance.randint(2, 30_000)) / chance.choice([1, 1, 10, 100])
            price = Money(Decimal(chance.randint(100, 400_000)) / 100 * (-1 if chance.random() < 0.05 else 1))
            amount = Money(round(quantity * price, 2))
            code, name = f"{place:02}.{item}0" if coded else "", f"{chance.choice(THINGS)} {place}{item}a"
            lump = item > 2 and chance.random() < 0.2
            unit = chance.choice(["m", "m2", "m³", "kg"])
            own.append(
                [code, name, "", "", "", amount] if lump else [code, name, quantity, unit, price, amount]
            )
            lines.append((name, amount))
        added = Money(sum(row[5] for row in own))
        if subtotals == "leading":
            rows.append([f"{place:02}" if coded else "", section, "", "", "", added])
        elif chance.random() < 0.5:
            rows.append(["", section, "", "", "", ""])
        rows += own
        label = {"labelled": f"Sum {section}", "unlabelled": section, "bare": ""}.get(subtotals)
        rows += [["", label, "", "", "", added]] if label is not None else []
        rows += [[]] * (chance.random() < 0.3)
    if chance.random() < 0.6:
        total = Money(sum(amount for _, amount in lines))
        rows.append(["", chance.choice(["Total", "TOTALT", "Gesamtsumme", "Kaikki", ""]), "", "", "", total])
        if chance.random() < 0.4:
            tax = Money(round(total / 4, 2))
            rows += [
                ["", "VAT 25%", "", "", "", tax],
                ["", "Total incl. VAT", "", "", "", Money(total + tax)],
            ]
    return rows, lines


def saved(rows, chance):
    titles = chance.choice([[], [["Harbour road"], []], [["Estimate"], ["Made 2024-03-01"], []]])
    rows = [*titles, list(chance.choice(HEADERS)), *rows]
    locale, brackets = chance.choice(LOCALES), chance.random() < 0.5
    texts = [[spelt(cell, locale, brackets) for cell in row] for row in rows]
    kind = chance.choice(["csv", "csv", "csv", "csv", "xlsx", "ods", "html", "markdown", "txt", "pdf"])
    if kind == "csv":
        encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        return {
            "a.csv": styles.as_csv(texts, chance.choice(",;\t|"), encoding, chance.choice(["\n", "\r\n"]))
        }
    render = {
        "xlsx": lambda: styles.as_xlsx({"A": rows}),
        "ods": lambda: styles.as_ods(rows),
        "html": lambda: styles.as_html(texts),
        "markdown": lambda: styles.as_markdown(texts),
        "txt": lambda: styles.as_fixed_width(texts),
        "pdf": lambda: styles.as_pdf(texts),
    }
    return {f"a.{kind}": render[kind]()}


def reads_unaided(seed):
    """An unlucky table may get a question, as when most of its money is credits. One answer must be right."""
    chance = random.Random(seed)
    rows, lines = made_up(chance)
    readings = read(saved(rows, chance)), read(saved(rows, chance))
    for baseline in readings:
        if baseline.questions:
            totals = [candidate.total for candidate in baseline.questions[0].candidates]
            assert pytest.approx(float(sum(amount for _, amount in lines)), abs=0.01) in totals, seed
            return False
        assert [(line.description, line.amount) for line in baseline.lines] == lines, seed
        assert not any("prints a total" in notice.message for notice in baseline.notices), seed
    first, second = ([line.digest for line in baseline.lines] for baseline in readings)
    assert first == second, seed
    return True


def test_a_random_estimate_reads_the_same_in_any_style():
    asked_about = [seed for seed in seeds(120) if not reads_unaided(seed)]
    assert len(asked_about) <= 3


@given(st.decimals(-(10**11), 10**11, places=2), st.sampled_from(LOCALES), st.booleans())
def test_an_amount_reads_back_in_any_locale(amount, locale, brackets):
    assert number(spelt(Money(amount), locale, brackets), locale[1]) == amount


@given(
    st.lists(st.text("0123456789.,- ()$ekr\xa0\n²", max_size=9) | st.text(max_size=5), max_size=6),
    st.sampled_from(".,"),
)
def test_a_column_reads_as_its_cells_do(cells, mark):
    assert numbers_of(cells, mark) == [number(cell, mark) for cell in cells]


SUFFIXES = st.sampled_from(["csv", "xlsx", "xls", "ods", "html", "txt", "pdf", "markdown"])


@given(
    st.sampled_from([b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"<table><tr>"]),
    st.binary(),
    SUFFIXES,
)
def test_arbitrary_bytes_give_tables_or_a_clear_error(start, data, suffix):
    try:
        assert all(table.rows is not None for table in read_tables(f"a.{suffix}", start + data))
    except InputError as error:
        assert f"a.{suffix}" in str(error)
    baseline = read({f"a.{suffix}": start + data})
    assert baseline.lines or baseline.questions


CELLS = [
    *HEADERS[0], "", "", "", "", "0", "1", "2", "3", "6", "-3", "1,200", "1.200", "2023", "2024", "1.1",
    "1e99", "10%", "Total", "Subtotal", "VAT", "Discount", "Income", "Expenses", "Net income", "$5", "€5",
    "Rock", "m", "Year", "Cost", "date", "BilledCost", "ChargePeriodStart", "2024-01-01", "#REF!", "MNOK",
]  # fmt: skip


def jumble(seed):
    chance = random.Random(seed)
    width = chance.randint(1, 7)
    rows = [
        chance.choices(CELLS, k=chance.choice([width, width, width, 0, 1]))
        for _ in range(chance.randint(1, 9))
    ]
    baseline = read({"a.csv": styles.as_csv(chance.choice([[], [HEADERS[0]], [("Item", "Amount")]]) + rows)})
    assert baseline.lines or baseline.questions
    assert len(baseline.by_id) == len(baseline.lines)


def test_a_jumble_of_meaningful_cells_gives_lines_or_a_question():
    for seed in seeds(600):
        jumble(seed)
