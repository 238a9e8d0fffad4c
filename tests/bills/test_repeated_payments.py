import csv
import io
import json
import random
from datetime import date, timedelta

import pytest

import savefold
from harness import seeds
from harness.office import note, reported

HEADER = "date,supplier,invoice,description,amount\n"
OTHERS = "2026-03-10,Bolt AS,B1,Pipes,400\n2026-03-19,Nut AS,N7,Valves,650\n"


def packet(rows, header=HEADER, **files):
    return savefold.analyse({"payments.csv": (header + rows).encode(), **files})


def repeats(found):
    return [proposal for proposal in found.proposals if proposal.kind == "duplicate-charge"]


def monthly(row, months=range(1, 13)):
    return "".join(row.format(month=f"2026-{month:02}", n=month) + "\n" for month in months)


@pytest.mark.parametrize(
    "again",
    [
        "2026-03-02,Acme Pumps Ltd,A101,Pumps,9123.40",
        "2026-03-06,Acme Pumps Ltd,A177,Pumps,9123.40",
        "2026-03-06,Acme Pumps Ltd,,Pumps,9123.40",
        "2026-05-20,Acme Pumps Ltd,INV-0101,Pumps (reminder),9123.40",
        "2026-03-09,ACME PUMPS LIMITED,A177,Pumps,9123.40",
        "2026-03-09,Acme Pupms Ltd,A177,Pumps,9123.40",
        "2026-03-09,The A.C.M.E. Pumps (UK) Ltd,A177,Pumps,9123.40",
        "2026-03-09,,A101,Acme Pumps,9123.40",
    ],
)
def test_a_repeated_payment_is_a_suspicion_with_both_rows_and_no_total(again):
    found = packet(f"2026-03-02,Acme Pumps Ltd,A101,Pumps,9123.40\n{OTHERS}{again}\n")
    (suspicion,) = found.proposals
    assert (suspicion.basis, suspicion.saving.p50, suspicion.saving.per) == ("suspected", 9123.40, "once")
    assert [cited.row for cited in suspicion.evidence if cited.kind == "row"] == [2, 5]
    assert suspicion.innocent_readings
    assert not found.combined_saving and not found.totals.proposed


@pytest.mark.parametrize(
    "rows",
    [
        monthly("{month}-01,Estates AS,R{n},Offices,5000"),
        monthly("{month}-01,Estates AS,C-4471,Offices,5000"),
        monthly("{month}-01,Estates AS,C-4471,Rent,5000", (1, 2)),
        monthly("{month}-01,Estates AS,R{n},Offices,5000", (1, 2)),
        monthly("{month}-01,Estates AS,R{n},Offices,5000\n{month}-01,Estates AS,S9{n},Offices,5000"),
        monthly("{month}-01,Estates AS,R{n},Offices,5000", (1, 2, 3, 5, 6))
        + "2026-04-28,Estates AS,R4,Offices,5000\n",
        "".join(f"{date(2026, 1, 5) + timedelta(7 * n)},Clean AS,W{n + 1},Cleaning,800\n" for n in range(9)),
        "".join(f"2026-03-{day},Build AS,K{day},Roof,7000\n" for day in (11, 18, 26)),
        "2026-03-13,Build AS,K1,Roof part 1 of 2,7000\n2026-03-15,Build AS,K2,Roof part 2 of 2,7000\n",
        "2026-03-13,Care AS,K1,Care in January,7000\n2026-03-13,Care AS,K2,Care in February,7000\n",
        "2026-03-13,North District Council,1,Search,700\n2026-03-13,South District Council,2,Search,700\n",
        "2026-03-13,Care AS,K1,Care,700\n2026-03-15,Care AS,K1,Care,700\n2026-03-20,Care AS,CN2,Care,-700\n",
    ],
    ids=range(12),
)
def test_rent_instalments_and_regular_fees_are_not_flagged(rows):
    found = packet(rows + OTHERS)
    assert found.status == "complete" and not repeats(found)


@pytest.mark.parametrize(
    ("amount", "again", "found"),
    [
        (9123.47, "2026-04-11,Acme,X9,Pumps", 1),
        (9123.47, "2026-03-06,Acme,X9,Payment on statement", 1),
        (9123.47, "2026-06-02,Acme,X9,Pumps", 0),
        (9123.60, "2026-04-11,Acme,X9,Pumps", 0),
        (9000, "2026-04-11,Acme,X9,Pumps", 0),
    ],
    ids=["late", "reworded", "a quarter later", "round before tax", "round"],
)
def test_an_uneven_amount_to_a_supplier_whose_amounts_vary_needs_less_to_be_flagged(amount, again, found):
    rows = f"2026-03-02,Acme,A101,Pumps,{amount}\n{again},{amount}\n"
    assert len(repeats(packet(monthly("{month}-20,Acme,B{n},Parts,{n}17.31", (1, 2, 3)) + rows))) == found
    assert not repeats(packet(OTHERS + rows))


TWICE = "2026-03-02,Acme,A101,Pumps,9000\n2026-04-03,Acme,X9,Pumps,9000\n"


@pytest.mark.parametrize(
    ("rows", "until", "found"),
    [
        (TWICE, 6, 1),
        (TWICE, 4, 0),
        (TWICE + "2026-05-04,Acme,X12,Pumps,9000\n", 8, 0),
        (TWICE.replace("Pumps", "Rent"), 6, 0),
        (TWICE + monthly("{month}-03,Acme,B{n},Pumps,9{n}00", (1, 2, 5, 6)), 6, 0),
        (
            TWICE + monthly("{month}-09,Acme,B{n},Hose,{n}00\n2026-11-0{n},Acme,C9{n},Hose,{n}00", (1, 2, 3)),
            12,
            0,
        ),
        (monthly("{month}-01,Acme,R{n},Care,900", range(1, 13, 2)) + "2026-03-26,Acme,X99,Care,900\n", 12, 1),
    ],
    ids=["twice", "too early to tell", "a fee", "rent", "monthly bills", "list prices", "one too many"],
)
def test_a_round_amount_that_comes_again_a_month_later_is_flagged_once_it_is_no_fee(rows, until, found):
    others = monthly("{month}-25,Bolt,B{n},Pipes,4{n}", range(1, until + 1))
    assert len(repeats(packet(rows + others))) == found


def test_rent_that_is_paid_once_too_often_is_flagged():
    rows = monthly("{month}-01,Estates AS,R{n},Rent,5000") + "2026-06-04,Estates AS,X99,Rent,5000\n"
    (suspicion,) = repeats(packet(rows))
    assert "3 days later" in suspicion.workings


def test_a_month_that_is_paid_for_twice_is_flagged_however_regular_the_fee():
    months = (("01", "January"), ("02", "February"), ("03", "February"), ("04", "April"))
    rows = "".join(f"2026-{n}-20,Estates AS,R{n},Rent for {name},5000\n" for n, name in months)
    (suspicion,) = repeats(packet(rows))
    assert [cited.row for cited in suspicion.evidence if cited.kind == "row"] == [3, 4]


def test_a_meters_bill_that_stands_twice_is_flagged_and_a_like_meters_is_not():
    rows = monthly("1001,{month},300,54.20\n1002,{month},300,54.20") + "1002,2026-07,300,54.20\n"
    (suspicion,) = repeats(packet(rows, "meter,month,kwh,cost\n"))
    assert suspicion.saving.p50 == 54.20 and "1002" in suspicion.title


def test_a_stated_minimum_holds_and_the_kind_can_be_muted():
    rows = "2026-03-20,Acme,A1,Pumps,90\n" * 2 + "2026-03-21,Big,B1,Hall,900000\n"
    files = {"p.csv": (HEADER + rows).encode()}
    assert repeats(savefold.analyse(files))
    assert not repeats(savefold.analyse(files, settings={"minimum_saving": 100}))
    muted = note("project", muted_kinds=["duplicate-charge"]).encode()
    assert not repeats(savefold.analyse({**files, "project.md": muted}))


def test_a_suspicion_enters_totals_rankings_and_the_plan_only_when_it_is_approved(office):
    office.write("bundles/p/payments.csv", HEADER + "2026-03-02,Acme,A1,Pumps,900\n" * 2 + OTHERS)
    office.run()

    def planned():
        return reported("plan", "--budget", 1000, "--root", office.root)[1]["selected"]

    (suspicion,) = office.proposals("p")
    assert suspicion["id"] not in str(
        json.loads((office.root / "outbox/portfolio.json").read_text())["currencies"]
    )
    assert not planned()
    for page in ("packet.md", "packet.html"):
        text = (office.root / "outbox/p" / page).read_text()
        assert "At stake" in text and "Innocent readings" in text and "Likely saving" not in text
    assert office.judge(suspicion) == "promoted"
    assert office.packet("p")["totals"]["approved"]["once"]["p50"] == 900
    assert planned() == [suspicion["id"]]


@pytest.mark.parametrize("decision", ["approved", "rejected"])
def test_a_decision_on_one_payment_neither_returns_nor_hides_a_later_one(office, decision):
    def deliver(month, *days):
        rows = "".join(f"2026-{month}-{day},Acme,A{month}{day},Pumps,900\n" for day in days)
        rows += f"2026-{month}-25,Bolt,B{month},Pipes,4{month}\n"
        office.write(f"bundles/p/2026-{month}.csv", HEADER + rows)
        office.run()
        return office.proposals("p")

    (first,) = deliver("01", 14, 17)
    office.judge(first, decision)
    assert not deliver("02")
    (second,) = deliver("03", 14, 17)
    assert second["lines"] != first["lines"]
    assert [p["id"] for p in deliver("04")] == [second["id"]]
    assert [p["id"] for p in office.proposals("p", decision)] == [first["id"]]


def test_a_file_of_grants_is_no_spend_to_be_sourced():
    rows = "".join(f"2026-03-{n + 11},Council {n},G{n},Flood grant,{900_000 + n}\n" for n in range(15))
    rows += "".join(f"2026-03-{n + 11},Firm {n},F{n},Advice,{70_000 + n}\n" for n in range(6))
    found = packet(rows)
    assert not found.proposals and not found.near_misses
    facts = note("project", facts={"fragmented_spend": ["Flood grant", "Advice"]}).encode()
    (proposal,) = packet(rows, **{"project.md": facts}).proposals
    assert proposal.lines_cost == 420_015


def test_one_invoice_in_thirds_has_nothing_to_recover(data):
    found = savefold.analyse({"spend.csv": (data / "months/one-invoice-in-thirds.csv").read_bytes()})
    assert found.status == "complete" and not found.proposals


@pytest.mark.parametrize(("path", "count"), [("months/payments/*", 344), ("tables/uk_environment*", 262)])
def test_few_real_payments_are_flagged_and_no_worth_is_quoted(data, path, count):
    found = savefold.analyse({file.name: file.read_bytes() for file in data.glob(path)})
    assert 0 < sum(len(proposal.lines) for proposal in found.proposals) <= 0.03 * count
    assert not found.combined_saving
    assert not any(miss.worth for miss in found.near_misses)


def respelt(name, chance):
    at = chance.randrange(1, len(name) - 1)
    slip = name[:at] + name[at + 1 :] if len(name) > 12 else name.lower()
    legal = name.replace("Ltd", "Limited") if "Ltd" in name else f"{name} Ltd"
    return chance.choice([name.upper(), legal, slip])


def planted(data, seed):
    """The real files with 50 repeats of five kinds, and the place of each beside that of its original."""
    files = {file.name: file.read_bytes() for file in sorted(data.glob("months/payments/*"))}
    del files["FERA-Over-25k-1205.csv"]
    tables = {name: list(csv.reader(io.StringIO(raw.decode("latin-1")))) for name, raw in files.items()}
    chance, pairs = random.Random(seed), []
    every = savefold.read_costs(files).rows
    rows = [row for row in every if row.amount > 0]
    for name, table in tables.items():  # A printed total would no longer hold.
        del table[max(row.source.row for row in every if row.source.file == name) :]
    for number, row in enumerate(chance.sample(rows, 50)):
        table = tables[row.source.file]
        cells = list(table[row.source.row - 1])
        kind = ("copy", "later", "reference", "spelling", "both")[number % 5]
        if kind != "copy":
            cells[2] = f"{row.date + timedelta(chance.randint(1, 14 if kind == 'both' else 60)):%d/%m/%Y}"
        if kind in ("reference", "both"):
            cells[6] = str(900_000 + number)
        if kind in ("spelling", "both"):
            cells[5] = respelt(cells[5], chance)
        table.append(cells)
        pairs.append({(row.source.file, row.source.row), (row.source.file, len(table))})
    for name, table in tables.items():
        text = io.StringIO()
        csv.writer(text).writerows(table)
        files[name] = text.getvalue().encode("latin-1")
    return files, pairs


@pytest.mark.parametrize("seed", seeds(2))
def test_nine_in_ten_planted_repeats_are_found(data, seed):
    files, pairs = planted(data, seed)
    found = repeats(savefold.analyse(files))
    cited = [{(row.file, row.row) for row in each.evidence if row.kind == "row"} for each in found]
    assert sum(pair in cited for pair in pairs) >= 45


def export(month, twice=()):
    rows = [
        f"USD,2026-{month}-{day:02}T00:00Z,2026-{month}-{day + 1:02}T00:00Z,Usage,Queue,{name},40,{tag}\n"
        for day in range(1, 28)
        for name, tag in (("q-1", "a"), ("q-1", "b"), ("q-2", "a"))
    ]
    header = "BillingCurrency,ChargePeriodStart,ChargePeriodEnd,ChargeCategory,ServiceName,ResourceId,"
    header += "BilledCost,x_Operation"
    return "".join([f"{header}\n", *rows, *(rows[at] for at in twice)])


def test_billing_rows_that_repeat_exactly_are_a_suspicion_for_each_month(office):
    office.write("bundles/p/2026-01.csv", export("01", twice=(4, 9)))
    office.run()
    (first,) = office.proposals("p")
    assert (first["basis"], first["saving"]["p50"], first["saving"]["per"]) == ("suspected", 80, "once")
    assert first["evidence"][0]["row"] == 83
    assert office.judge(first, "rejected") == "recorded"
    office.write("bundles/p/2026-02.csv", export("02"))
    office.write("bundles/p/2026-03.csv", export("03", twice=(5,)))
    office.run()
    (second,) = office.proposals("p")
    assert office.judge(second) == "promoted"
    assert office.packet("p")["totals"]["approved"]["once"]["p50"] == 40
    assert [p["id"] for p in office.proposals("p", "rejected")] == [first["id"]]


def test_a_usual_charge_on_different_invoices_is_not_flagged():
    def invoice(day, number, goods):
        start = f"{date(2026, 1, 5) + timedelta(day)},Paper AS,{number}"
        return f"{start},Paper,{goods}\n{start},Delivery,30\n"

    days = (0, 9, 40, 75, 81, 120, 150, 185)
    rows = "".join(invoice(day, 100 + day, 310.5 + 7 * day) for day in days)
    assert not repeats(packet(rows))
    again = repeats(packet(rows + invoice(44, 977, 590.5)))
    assert 590.5 in [each.saving.p50 for each in again]
