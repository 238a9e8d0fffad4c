"""A `costs` concept that names a folder, when the folder is renamed."""

import pytest

import savefold
from harness.exports import as_csv, days
from harness.office import command, note, reported

BILL = "Description,Cost,Amount,Charged\nPower,90,100,{}\nFee,30,40,50\n"
CHARGED = {"amount": "Charged"}


def bills(folder, months=(1, 2)):
    return {f"{folder}/2026-{month:02}.csv": BILL.format(month) for month in months}


def save(office, files):
    for name, content in files.items():
        office.write(f"bundles/p/{name}", content)
    office.run()


def move(office, old, new):
    target = office.root / "bundles/p" / new
    target.parent.mkdir(parents=True, exist_ok=True)
    (office.root / "bundles/p" / old).rename(target)


def total(office):
    office.run()
    baseline = office.packet("p")["baseline"]
    assert not baseline["questions"], baseline["questions"]
    return baseline["total"]


def notices(office):
    return " ".join(each["message"] for each in office.packet("p")["baseline"]["notices"])


def test_an_answer_follows_its_folder_through_renames_and_new_months(office):
    save(office, bills("power") | {"costs.md": note("costs", file="power/*.csv", columns=CHARGED)})
    move(office, "power", "electricity")
    assert total(office) == 103
    assert "Write `electricity/*.csv` there" in notices(office)
    assert reported("inspect", office.root / "bundles/p")[1]["total"] == 103
    assert reported("ask", "p", "fee", "--root", office.root)[1]["total"] == 100
    move(office, "electricity", "hall [old]/light")
    save(office, bills("hall [old]/light", [3]))
    assert total(office) == 156
    move(office, "hall [old]/light", "power")
    assert total(office) == 156
    assert "renamed" not in notices(office)
    assert command("audit", "--replay", "--root", office.root)[0] == 0


def test_single_files_in_a_renamed_folder_keep_their_answers(office):
    offers = {f"offers/{name}.csv": f"Description,Amount\nRoof,{cost}\n" for name, cost in ("a7", "b9")}
    save(office, offers | {"costs.md": note("costs", file="offers/a.csv", instead_of=["offers/b.csv"])})
    move(office, "offers", "roof")
    assert total(office) == 7


def test_files_that_are_moved_among_others_do_not_take_their_answer_along(office):
    plain = dict.fromkeys((*bills("bills"), *bills("later", [3])), "Description,Amount\nPower,100\n")
    save(office, plain | {"costs.md": note("costs", file="later/*.csv", ignore=True)})
    move(office, "later/2026-03.csv", "bills/2026-03.csv")
    assert total(office) == 300


def test_an_answer_that_changes_how_an_export_is_summed_must_be_corrected(office):
    export = as_csv(days("2026-01-01", 31, EffectiveCost=90))
    answer = note("costs", file="aws/*.csv", columns={"amount": "EffectiveCost"})
    save(office, {"aws/2026-01.csv": export, "costs.md": answer})
    move(office, "aws", "cloud")
    office.run()
    assert "Write `cloud/*.csv` there" in office.packet("p")["baseline"]["questions"][0]["message"]


@pytest.mark.parametrize("leaf", ["*.csv", "2026-01.csv"])
def test_without_a_history_the_message_says_what_to_write(leaf):
    files = bills("electricity") | {"costs.md": note("costs", file=f"power/{leaf}", columns=CHARGED)}
    baseline = savefold.read_costs({name: text.encode() for name, text in files.items()})
    (said,) = (each for each in baseline.questions + baseline.notices if each.file == "costs.md")
    assert f"`file: electricity/{leaf}`" in said.message
