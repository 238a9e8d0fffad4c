"""Printed totals as evidence: the feet of invoices, bills and estimates, in any language."""

import random

import pytest

from harness import seeds
from tests.baseline.styles import read

PRICED = "Description,Qty,Unit price,Amount\nDesk,2,210.50,421.00\nChair,4,88.25,353.00\nLamp,3,19.90,59.70\n"
PLAIN = "Description,Amount\nWater,31.40\nSewer,52.15\nRefuse,18.30\n"
HEAD = "Description,Amount\n"
GOODS, SERVICES = [421, 353, 59.7], [31.4, 52.15, 18.3]


def below(table, rows):
    """Rows such as `Total:12;Paid:5`, with each amount in the table's last column."""
    return table + rows.replace(":", "," * table.partition("\n")[0].count(",")).replace(";", "\n")


PROVED = {
    "an earlier balance and an unsigned payment": (
        below(HEAD, "Previous balance:120.10;Payment 03/12:100;Water:31.40;Sewer:52.15;Total due:103.65"),
        [31.4, 52.15],
    ),
    "a dated payment": (
        below(HEAD, "Previous balance:210;Payment of 12 March:-150;Gas:98.20;Total due:158.20"),
        [98.2],
    ),
    "an account summary above the details": (
        below(HEAD, "Last bill:120.10;Payments:-120.10;Current charges:83.55;Amount due:83.55;Detail:;")
        + "Water,31.40\nSewer,52.15",
        [31.4, 52.15],
    ),
    "a higher amount for paying late": (
        below(PLAIN, "Total due:101.85;Amount due after May:112.04"),
        SERVICES,
    ),
    "shipping, tax and a part payment": (
        below(PRICED, "Subtotal:833.70;Shipping:15;VAT 20%:169.74;Total:1018.44;Paid:500;Balance due:518.44"),
        [*GOODS, 15],
    ),
    "cash and change": (
        below(PRICED, "Subtotal:833.70;Tax:68.78;Total:902.48;Cash:1000;Change:97.52"),
        GOODS,
    ),
    "retention and earlier payments": (
        below(
            PRICED, "Total work:833.70;Less retention 5%:41.69;Less previous payments:300;Amount due:492.01"
        ),
        GOODS,
    ),
    "mark-ups and a rounded figure": (
        below(PRICED, "Subtotal:833.70;Design (15%):125.06;Contingency:83.37;Total:1042.13;Say:1050"),
        GOODS,
    ),
    "a named discount": (
        below(PRICED, "Subtotal:833.70;Trade discount:83.37;Total:750.33"),
        [*GOODS, -83.37],
    ),
    "a priced discount": (PRICED + "Discount,1,50,50\nTotal,,,783.70", [*GOODS, -50]),
    "a month's total and a year's": (below(PLAIN, "Monthly total:101.85;Annual total:1222.20"), SERVICES),
    "equal rows among sections in unknown words": (
        below(
            HEAD,
            "Ovi:12.5;Lukko:30;Talo:42.5;Tuoli:7;Sohva:81;Huone:88;Vuokra:20;Vuokra:20;Vuokra:20;Muut:60",
        ),
        [12.5, 30, 7, 81, 20, 20, 20],
    ),
    "tax below the total of each section": (
        below(HEAD, "Tile:100;Nail:20;Subtotal:120;VAT:24;Total roof:144;Kerb:55;Sand:5;Subtotal:60;VAT:12"),
        [100, 20, 55, 5],
    ),
    "tax that ends each section": (
        below(HEAD, "Tile:100;Nail:20;VAT:24;Total roof:144;Kerb:55;Sand:5;VAT:12;Total yard:72;Total:216"),
        [100, 20, 55, 5],
    ),
    "a tax too large for a rate": (below(PLAIN, "Tax:700"), [*SERVICES, 700]),
    "pages without a final total": (
        below(PLAIN, "Carried forward:101.85;Brought forward:101.85;Gas:40"),
        [*SERVICES, 40],
    ),
    "six equal rents": (HEAD + "Rent,100\n" * 6, [100] * 6),
    "a sum of the whole column below the total": (
        below(PRICED, "Subtotal:833.70;Discount:83.37;VAT 20%:150.07;Total:900.40;Total:2801.24"),
        [*GOODS, -83.37],
    ),
    "an average": (below(PLAIN, "Average:33.95"), SERVICES),
    "a name with the word": (below(HEAD, "Acme:120.50;Total Gas:900.10;Bolt:45.20"), [120.5, 900.1, 45.2]),
    "the word in passing": (
        below(PLAIN, "Logs with a total retention of a year:10;Total:111.85"),
        [*SERVICES, 10],
    ),
    "sections that are each called a total": (
        below(HEAD, "Total earthworks:1200;Total drainage:850;Total paving:3100;Grand total:5150"),
        [1200, 850, 3100],
    ),
    "a sum of some rows that only the total shows": (below(PLAIN, "Wet waste:70.45;Total:101.85"), SERVICES),
    "cheques of one row without a total": (
        below(
            HEAD, "Ink:12.50;Bus:80;Zoo:20;Total cheque:100;Drill:7;Bow:9;Reed:6;Total cheque:15;Total:134.5"
        ),
        [12.5, 80, 20, 7, 9, 6],
    ),
    "a collection page": (
        "Item,Description,Qty,Rate,Amount\nA,Dig,10,12.5,125\nB,Fill,4,33,132\n,Carried to collection,,,257\n"
        "A,Pipe,3,41,123\nB,Bend,2,9,18\n,Carried to collection,,,141\n"
        ",Page 1,,,257\n,Page 2,,,141\n,Total,,,398",
        [125, 132, 123, 18],
    ),
    "an unknown word over summed quantities": (PRICED + "Yhteensä,9,318.65,833.70", GOODS),
    "unknown words for net, tax and gross": (
        below(PRICED, "Veroton:833.70;ALV 24%:200.09;Kaikki:1033.79"),
        GOODS,
    ),
    "included tax in unknown words": (below(PRICED, "Итого:833.70;Из них:138.95;Всего:833.70"), GOODS),
    "other income above the result": (
        "Item,2023\nRevenue,9000\nCost of goods sold,4000\nRent,1200\nOther income,150\nNet income,3950",
        [4000, 1200],
    ),
}

ASKED = {
    "a formula that stops a row early": (below(PLAIN, "Total:83.55"), [101.85, 83.55]),
    "a total that misses a whole section": (
        below(HEAD, "Staff:;Ann:200;Bo:150;Travel:;Air:45;Hotel:20;Total:65"),
        [415, 65],
    ),
    "a part of a row in unknown words": (below(PRICED, "Josta työtä:6.50;Kaikki:833.70"), [840.2, 833.7]),
    "a discount in unknown words": (below(PRICED, "Alennus:30;Total:803.70"), [863.7, 803.7, 833.7]),
    "a named discount and no total": (below(PLAIN, "Loyalty discount:10"), [91.85, 111.85]),
    "a round share of the total": (below(PRICED, "Subtotal:833.70;Vero:83.37;Total:917.07"), [833.7, 917.07]),
    "an alternate": (PRICED + "Total base bid,,,833.70\nAlternate 1,,,\nSofa,1,400,400", [833.7, 1233.7]),
    "an optional row": (PRICED + "Optional: sofa,1,400,400", [833.7, 1233.7]),
    "a sum from a page that is missing": (
        below(HEAD, "Brought forward:120.50;Gravel:300;Kerb:55;Total:475.50"),
        [355, 475.5],
    ),
    "an open amount below an empty row": (below(PLAIN, ":;Audit:TBD"), [101.85]),
    "a rough amount without a description": (below(PLAIN, ":about $20;Gas:40"), [141.85]),
    "rows below the total": (below(PLAIN, "Total:101.85;Gas:40"), [101.85, 141.85]),
    "a rate among the amounts": (below(PLAIN, "Indexation rate:0.035"), [101.85, 101.885]),
    "a price without a quantity": (PRICED + "Rig,,500,", [1333.7, 833.7]),
    "a heading for income": (below(PLAIN, "Income:;Hall hire:70"), [101.85, 171.85]),
    "negative amounts": (below(HEAD, "Water:-31.40;Sewer:-52.15"), [83.55, -83.55]),
    "a result that the costs do not give": (
        "Item,2023\nRevenue,9000\nRent,1200\nWages,2100\nOperating income,5000",
        [3300],
    ),
}


@pytest.mark.parametrize(("text", "amounts"), PROVED.values(), ids=PROVED)
def test_the_reading_that_agrees_with_the_printed_totals_needs_no_question(text, amounts):
    baseline = read({"costs.csv": text})
    assert baseline.questions == ()
    assert [float(line.amount) for line in baseline.lines] == amounts


@pytest.mark.parametrize(("text", "totals"), ASKED.values(), ids=ASKED)
def test_doubt_that_moves_the_total_is_a_question_that_one_answer_settles(text, totals):
    (question,) = read({"costs.csv": text}).questions
    assert [choice.total for choice in question.candidates] == totals
    for choice in question.candidates:
        answered = read({"costs.csv": text, "answer.md": choice.concept})
        assert (answered.questions, float(answered.total)) == ((), choice.total)


def test_leaving_out_a_line_does_not_put_the_printed_total_in_doubt():
    answer = "---\ntype: costs\nfile: costs.csv\nleave_out: Sewer\n---\n"
    assert float(read({"costs.csv": below(PLAIN, "Total:101.85"), "a.md": answer}).total) == 49.7


def word(chance):
    """A word of no language that has a list."""
    return "".join(chance.choice("kltvhjp") + chance.choice("aiuy") for _ in range(5)).title()


def line(chance, priced):
    """A row, and its amount in cents."""
    count, price = chance.randint(2, 9) if priced else 1, chance.randint(500, 400_000)
    figures = f"{count},{price / 100}," if priced else ""
    return f"{word(chance)},{figures}{count * price / 100}", count * price


SPECIAL = {
    "a part": ("Roof:900.25;of which labour:400", [900.25]),
    "an unsigned discount": ("Roof:900.25;Discount:50", [900.25, -50]),
    "a name with the word": ("Roof:900.25;Paint for a total of two walls:70", [900.25, 70]),
    "a sum by chance": ("Door:100;Lock:200;Gate:300", [100, 200, 300]),
    "a section": ("Yard:;Gravel:120.35;Kerb:88.20;Piha:208.55", [120.35, 88.2]),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("rows", "amounts"), SPECIAL.values(), ids=SPECIAL)
def test_adding_ordinary_rows_never_changes_how_another_row_is_read(rows, amounts, seed):
    chance, priced, totalled = random.Random(seed), seed % 2, seed // 2
    header = PRICED.partition("\n")[0] + "\n" if priced else HEAD
    for count in (3, chance.randint(4, 400), chance.randint(501, 900), 5_200):
        others, cents = zip(*(line(chance, priced) for _ in range(2 * (count // 2 + 1))), strict=True)
        half = len(others) // 2
        total = f";Total:{sum(cents) / 100 + sum(amounts):.2f}" if totalled else ""
        baseline = read(
            {"costs.csv": below(header, ";".join((*others[:half], rows, *others[half:])) + total)}
        )
        assert baseline.questions == ()
        assert [float(each.amount) for each in baseline.lines[half:-half]] == amounts


def foreign_estimate(chance):
    """Sections with or without totals, some with an unsigned credit or a part of a row, and a true total."""
    priced, style = chance.random() < 0.6, chance.choice(["none", "below", "above", "nameless"])
    rows, net = [], 0
    for _ in range(chance.randint(1, 4)):
        own, cents = map(list, zip(*(line(chance, priced) for _ in range(chance.randint(2, 7))), strict=True))
        if chance.random() < 0.3:
            at = chance.randrange(len(own))
            share = chance.randint(cents[at] // 20, cents[at] // 2)
            own.insert(at + 1, f"{word(chance)}:{share / 100}")
            cents.append(chance.choice([0, -share]))
        total = f"{'' if style == 'nameless' else word(chance)}:{sum(cents) / 100}"
        rows += {"none": own, "above": [total, *own]}.get(style, [*own, total])
        net += sum(cents)
    rows.append(f"{word(chance)}:{net / 100}")
    if chance.random() < 0.3:
        rows += [f"{word(chance)} 24%:{round(net * 0.24) / 100}", f"{word(chance)}:{round(net * 1.24) / 100}"]
    return below(PRICED.partition("\n")[0] + "\n" if priced else HEAD, ";".join(rows)), net / 100


def test_a_true_printed_total_in_an_unknown_language_is_reached_or_asked_about():
    """With slips in several sections, the question may not have the true total among its candidates."""
    not_offered = []
    for seed in seeds(400):
        text, total = foreign_estimate(random.Random(seed))
        baseline = read({"costs.csv": text})
        offered = [choice.total for question in baseline.questions for choice in question.candidates]
        assert baseline.questions or float(baseline.total) == total, text
        not_offered += [text] if baseline.questions and total not in offered else []
    assert len(not_offered) < 20, not_offered
