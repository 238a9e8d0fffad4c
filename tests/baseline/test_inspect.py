import json

from savefold_daemon.cli import main

COSTS = (
    'code,description,quantity,unit,unit_price,amount\n05.2,Rock,4300,m3,215,"924,500.00"\n,Total,,,,924500\n'
)


def inspect(capsys, path, *options):
    code = main(["inspect", str(path), "--root", str(path.parent), *options])
    return code, capsys.readouterr().out


def test_json_gives_each_line_with_its_raw_cells(tmp_path, capsys):
    (tmp_path / "costs.csv").write_text(COSTS)
    code, out = inspect(capsys, tmp_path, "--json")
    report = json.loads(out)
    (line,) = report["lines"]
    assert (code, report["total"], line["id"], line["source"]) == (
        0,
        924500,
        "05.2",
        {"file": "costs.csv", "row": 2},
    )
    assert line["cells"]["amount"] == {"column": "F", "raw": "924,500.00"}
    assert report["tables"][0]["left_out"][-1]["reason"].startswith("total of row")


def test_a_question_exits_1_and_its_concept_answers_it_when_saved_beside_the_file(tmp_path, capsys):
    file = tmp_path / "budget.csv"
    file.write_text("Item,2023,2024\nRent,100,120\nPower,250,270\n")
    code, out = inspect(capsys, file)
    assert code == 1 and "390 in 2 lines" in out
    (tmp_path / "year.md").write_text(
        out[out.index("---\ntype: costs", out.index("390 in")) :].partition("\n\n")[0]
    )
    code, out = inspect(capsys, file)
    assert code == 0 and "Total: 390 in 2 lines" in out


def test_a_note_given_by_name_is_read_for_its_table(tmp_path, capsys):
    (tmp_path / "quote.md").write_text("| Item | Amount |\n|---|---|\n| Crane | 1200 |\n")
    report = json.loads(inspect(capsys, tmp_path / "quote.md", "--json")[1])
    assert (report["total"], report["lines"][0]["source"]["file"]) == (1200, "quote.md")


def test_a_link_out_of_the_bundle_is_never_read(tmp_path, capsys):
    (tmp_path / "outside.csv").write_text(COSTS)
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle/costs.csv").symlink_to(tmp_path / "outside.csv")
    code, out = inspect(capsys, tmp_path / "bundle")
    assert code == 1 and "leads out of the folder" in out and "Rock" not in out


def test_a_missing_path_is_wrong_usage(tmp_path, capsys):
    assert inspect(capsys, tmp_path / "nothing")[0] == 2
