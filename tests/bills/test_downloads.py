"""Files that a browser has numbered, and that only their rows' dates tell apart."""

import pytest

import savefold


def read(*texts):
    names = ("activity.csv", "activity (1).csv", "activity (2).csv")
    return savefold.read_costs({name: text.encode() for name, text in zip(names, texts, strict=False)})


def statement(month, first=16):
    rows = ((month, first, "FUEL"), (month, 27, "TAXI"), (month + 1, 2, "HOSTING"), (month + 1, 14, "PAPER"))
    return "Date,Description,Amount\n" + "".join(f"{m:02}/{d:02}/2026,{x},{m + d}.50\n" for m, d, x in rows)


def priced(day, count):
    return (
        f"Date,Description,Quantity,Unit price,Amount\n{day},Gravel,{count},10,{count}0\n{day},Stone,5,2,10\n"
    )


@pytest.mark.parametrize(
    "texts",
    [
        [statement(1), statement(2)],
        [statement(3), statement(1), statement(2)],
        [statement(1), statement(2, first=13)],
        [priced("2026-01", 7), priced("2026-02", 9)],
        [priced(day, 7).replace("Gravel", "Hosting") for day in ("2026-01-15", "2026-02-20")],
        [priced("2026-04-30", 7), priced("2026-02-28", 9)],
    ],
)
def test_downloads_for_different_times_add_up(texts):
    assert read(*texts).total == sum(read(text).total for text in texts)


def test_a_statement_that_is_fetched_again_counts_once():
    assert read(statement(1), statement(2), statement(2)).total == read(statement(1), statement(2)).total


@pytest.mark.parametrize(
    "texts",
    [
        [priced("2026-01-15", 7), priced("2026-02-16", 9)],
        [
            priced(day, 1).replace("Gravel", "Water").replace(",2,10", ",8,40")
            for day in ("2026-01-15", "2026-02-20")
        ],
        [statement(1), statement(1, first=18).replace(".50", ".70")],
        [f"Code,{priced(day, 7)}".replace("\n2026", "\nA,2026") for day in ("2026-01-01", "2026-03-01")],
    ],
)
def test_downloads_that_may_be_versions_are_still_a_question(texts):
    assert "Several files hold costs" in read(*texts).questions[0].message


def sites(north, south):
    def history(amounts):
        rows = (f"2026-0{at}-15,Cleaning,{amount}\n" for at, amount in enumerate(amounts, 1))
        return f"Date,Description,Amount\n{''.join(rows)}".encode()

    return {"bills/north.csv": history(north), "bills/south.csv": history(south)}


def test_two_sites_that_are_billed_alike_in_one_month_both_count():
    assert savefold.read_costs(sites((500, 510, 520), (400, 510, 420))).total == 2860


def test_two_histories_that_differ_in_one_month_are_a_question():
    files = sites((500, 510, 520), (500, 510, 420))
    (question,) = savefold.read_costs(files).questions
    totals = [savefold.read_costs(files | {"a.md": x.concept.encode()}).total for x in question.candidates]
    assert sorted(totals) == [1430, 1530, 2960]
