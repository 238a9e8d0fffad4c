"""Decisions, and the ids that people have written, follow lines and notes through revisions."""

import re

import pytest

from harness.office import COSTS, HEADER, Office, command, measure, note, reported

GARAGE = 'E7,"Electricity, garage lighting",{0},kWh,1.35,{1},Energy\n'
STONE = "05.2,Stone,4300,m3,215,924500\n"
SAND = "05.2,Sand,4000,m3,80,320000\n"


def example(tmp_path, name):
    command("init", "--examples", "--root", tmp_path)
    office = Office(tmp_path)
    office.run(name)
    return office


def edit(office, path, change, *projects):
    file = office.root / "bundles" / path
    office.write(f"bundles/{path}", change(file.read_text()))
    office.run(path.partition("/")[0])


def of_kind(office, project, kind):
    return {p["state"]: p for p in office.packet(project)["proposals"] if p["kind"] == kind}


def judge(office, project, proposal, decision="approved", **keys):
    file = office.drop(proposal, decision, **keys)
    office.run(project)
    return office.word(file)


def approved(office, project="road", per="once"):
    return office.packet(project)["totals"]["approved"][per]["p50"]


def flags(proposal):
    return [flag["kind"] for flag in proposal.get("flags", ())]


def notices(office):
    return " ".join(notice["message"] for notice in office.packet()["baseline"]["notices"])


def road(tmp_path, costs=COSTS, **notes):
    office = Office(tmp_path)
    office.project(costs=costs, **notes)
    office.run()
    return office


def costs_become(office, costs):
    office.write("bundles/road/costs.csv", costs)
    office.run()


def on_lines(*lines, title="Less stone", **keys):
    return note("measure", title=title, effects=[{"line": line, "reduction": 0.1} for line in lines], **keys)


def test_a_row_added_after_an_approval_is_offered_alone_with_its_own_cost(tmp_path):
    name, file = "harbour-office", "harbour-office/running-costs.csv"
    office = example(tmp_path, name)
    led = of_kind(office, name, "led-lighting")["open"]
    judge(office, name, led)
    first = approved(office, name, "yearly")

    edit(office, file, lambda text: text + GARAGE.format(1000, 1350))
    assert list(of_kind(office, name, "led-lighting")) == ["approved"], "the rest is too small to offer"

    edit(office, file, lambda text: text.replace(GARAGE.format(1000, 1350), GARAGE.format(105000, 141750)))
    rest = of_kind(office, name, "led-lighting")["open"]
    assert (rest["lines"], flags(rest)) == (["E7"], ["part"])
    assert led["id"] in rest["flags"][0]["message"]
    assert 0 < rest["implementation_cost"] <= led["implementation_cost"] / 2
    assert rest["likely_saving"] <= led["likely_saving"] / 2 + 1
    assert "only for what is new" in (tmp_path / "outbox" / name / "packet.md").read_text()
    assert judge(office, name, rest) == "promoted"
    assert approved(office, name, "yearly") == pytest.approx(first + rest["saving"]["p50"], rel=0.02)


def test_carrying_a_measure_out_on_one_line_does_not_offer_it_again(tmp_path):
    name, kind = "fv42-road", "more-recycled-asphalt"
    office = example(tmp_path, name)
    judge(office, name, of_kind(office, name, kind)["open"])
    before = approved(office, name)
    done = ("bindlag,1150,tonn,1290,1483500", "bindlag med gjenbruk,1150,tonn,1240,1426000")
    edit(office, f"{name}/costs.csv", lambda text: text.replace(*done))
    assert list(of_kind(office, name, kind)) == ["approved"]
    assert approved(office, name) == before


@pytest.mark.parametrize(
    "notes",
    [
        {"less": measure(kind="thinner-layer")},
        {"ideas/thin": measure("A thinner layer")},
        {
            "ideas/thin": measure(
                "A thinner layer", reduction=0.12, kind="thinner", body="The ground is firm."
            )
        },
        {"less": measure(lever="price")},
    ],
)
@pytest.mark.parametrize("in_two_steps", [False, True])
def test_an_approved_note_stays_approved_when_it_is_edited_or_moved(tmp_path, notes, in_two_steps):
    office = road(tmp_path, less=measure(body="The ground is firm."))
    office.judge(office.proposal())
    (tmp_path / "bundles/road/less.md").unlink()
    if in_two_steps:
        office.run()
    office.project(**notes)
    office.run()
    assert office.proposals() == []


def test_a_line_added_to_an_approved_note_is_offered_with_what_the_cost_has_grown_by(tmp_path):
    office = road(tmp_path, less=on_lines("05.2", implementation_cost=10_000))
    office.judge(office.proposal())
    office.project(less=on_lines("05.2", "03.1", implementation_cost=13_000, upkeep=100))
    office.run()
    (rest,) = office.proposals()
    assert (rest["lines"], rest["likely_saving"], rest["implementation_cost"]) == (["03.1"], 55_800, 3_000)
    assert "13,000 - 10,000 approved already = 3,000" in rest["workings"]
    assert office.judge(rest, "rejected") == "recorded"
    assert office.proposals() == []
    assert office.judge(rest) == "promoted"
    assert approved(office) == pytest.approx(92_450 + 55_800, rel=0.001)
    assert len(reported("plan", "--budget", 13_000, "--root", tmp_path)[1]["selected"]) == 2
    assert reported("audit", "--replay", "--root", tmp_path)[0] == 0


@pytest.mark.parametrize("decision", ["rejected", "deferred"])
def test_a_decision_against_stays_through_small_edits_and_lapses_at_a_quarter(tmp_path, decision):
    office = road(tmp_path)
    judged = office.proposal()
    office.judge(judged, decision)
    for quantity in (4310, 5000, 5370):
        costs_become(office, COSTS.replace("4300,m3,215,924500", f"{quantity},m3,215,{quantity * 215}"))
        assert [(p["id"], p["state"]) for p in office.packet()["proposals"]] == [(judged["id"], decision)]
    costs_become(office, COSTS.replace("4300,m3,215,924500", "5375,m3,215,1155625"))
    (again,) = office.proposals()
    assert flags(again) == ["lapsed"]
    assert "924,500" in again["flags"][0]["message"]


def test_a_matching_row_does_not_bring_a_rejected_rule_back(tmp_path):
    name = "harbour-office"
    office = example(tmp_path, name)
    led = of_kind(office, name, "occupancy-control")["open"]
    judge(office, name, led, "rejected")
    edit(office, f"{name}/running-costs.csv", lambda text: text + GARAGE.format(1000, 1350))
    assert list(of_kind(office, name, "occupancy-control")) == ["rejected"]


def test_a_rejection_of_what_was_approved_and_carried_out_keeps_it_from_being_offered(tmp_path):
    office = road(tmp_path)
    judged = office.proposal()
    office.judge(judged)
    costs_become(office, COSTS.replace("4300,m3,215,924500", "3870,m3,215,832050"))
    assert office.judge(judged, "rejected", expert="another") == "held"
    assert [(p["id"], p["state"]) for p in office.packet()["proposals"]] == [(judged["id"], "held")]


@pytest.mark.parametrize("decision", ["rejected", "deferred"])
@pytest.mark.parametrize("edited", ["lines", "note"])
def test_an_expert_who_changes_their_mind_after_an_edit_just_approves(tmp_path, decision, edited):
    office = road(tmp_path)
    judged = office.proposal()
    office.judge(judged, decision)
    if edited == "note":
        office.write("bundles/road/less.md", measure(implementation_cost=100))
    costs_become(
        office, COSTS.replace("4300,m3,215,924500", "4310,m3,215,926650") if edited == "lines" else COSTS
    )
    shown = office.proposal()
    assert (shown["id"], shown["state"], flags(shown)) == (judged["id"], decision, ["edited"])
    today, outbox = shown["today"], tmp_path / "outbox/road"
    assert re.search(rf'"id": ?"{today["id"]}"', (outbox / "packet.html").read_text())
    assert f"Proposal `{today['id']}`" in (outbox / "packet.md").read_text()
    assert (outbox / f"verdict-templates/{today['id']}.json").exists()
    assert office.judge(today) == "promoted"
    standing = [(p["state"], p["saving"], p["flags"]) for p in office.packet()["proposals"]]
    assert [one for one in standing if one[0] != "withdrawn"] == [("approved", today["saving"], [])]
    assert not any(flags for _, _, flags in standing)
    assert command("audit", "--replay", "--root", tmp_path)[0] == 0


@pytest.mark.parametrize("how", ["appended", "beside it", "instead of it"])
def test_decisions_stand_when_next_months_export_arrives(tmp_path, how):
    name = "webshop-cloud"
    office = example(tmp_path, name)
    decisions = {"off-hours": "approved", "spot-instances": "rejected", "colder-storage": "deferred"}
    for kind, decision in decisions.items():
        office.drop(of_kind(office, name, kind)["open"], decision)
    office.run(name)
    before, old = approved(office, name, "yearly"), tmp_path / "bundles" / name / "exports/2026-09.csv"
    header, *rows = old.read_text().splitlines(keepends=True)
    september = "".join(rows)
    october = september.replace("2026-10-", "2026-11-").replace("2026-09-", "2026-10-")

    def stand():
        office.run(name)
        for kind, decision in decisions.items():
            assert set(of_kind(office, name, kind)) == {decision}
        assert approved(office, name, "yearly") == before

    if how == "appended":
        old.write_text(old.read_text() + october)
    else:
        office.write(f"bundles/{name}/october.csv", header + october)
        stand()
        key = "alongside" if how == "beside it" else "instead_of"
        office.write(f"bundles/{name}/files.md", note("costs", file="october.csv", **{key: old.name}))
    stand()
    assert office.packet(name)["status"] == "complete"


@pytest.mark.parametrize(
    "copy",
    [
        "less.sync-conflict-20270104-120000-ABCDEFG",
        "less (Ann Lee's conflicted copy 2027-01-04)",
        "less (conflicted copy 2027-01-04 120000)",
        "less-DESKTOP-4F2K",
        "Copy of less",
        "less (2)",
        "less - Copy",
    ],
)
def test_a_sync_tools_copy_of_a_note_never_doubles_its_money(tmp_path, copy):
    office = road(tmp_path, less=measure(), **{copy: measure("Less stone.", reduction=0.11)})
    assert office.packet()["combined_saving"]["once"]["p50"] == pytest.approx(101_695, rel=0.001)
    assert f"{copy}.md looks like a copy of less.md" in notices(office)
    first, second = office.proposal(), office.proposal("Less stone.")
    assert office.judge(first) == "promoted"
    assert office.judge(second) != "promoted"
    (tmp_path / "bundles/road/less.md").unlink()
    office.run()
    assert office.proposals() == []


def test_a_copy_of_a_note_does_not_pass_to_the_line_that_took_its_lines_code(tmp_path):
    office = road(tmp_path)
    costs_become(office, COSTS.replace("05.2", "06.1").replace("03.1", "05.2"))
    costs_become(office, COSTS.replace(STONE, "").replace("03.1", "05.2"))
    office.write("bundles/road/less (conflicted copy).md", measure(reduction=0.11))
    office.run()
    assert office.proposals() == []


def test_a_note_that_was_copied_as_a_template_becomes_a_measure_of_its_own(tmp_path):
    office = road(tmp_path, less=measure(), cheaper=measure())
    office.judge(office.proposal())
    office.project(cheaper=measure("Cheaper stone", lever="price"))
    office.run()
    assert office.judge(office.proposal("Cheaper stone")) == "promoted"


def test_a_conflict_copy_of_an_initiative_or_a_cost_file_adds_nothing_to_the_baseline(tmp_path):
    def portal(cost):
        return note("initiative", title="Portal", annual_cost=cost)

    office = road(tmp_path, portal=portal(1000), **{"portal (conflicted copy)": portal(1001)})
    assert office.packet()["baseline"]["totals"] == {"once": 1_482_500, "yearly": 1000}
    office.write("bundles/road/costs (conflicted copy).csv", COSTS)
    office.run()
    assert office.packet()["baseline"]["totals"]["once"] == 1_482_500
    office.write("bundles/road/costs (conflicted copy).csv", COSTS.replace("215,924500", "216,928800"))
    office.run()
    assert office.packet()["status"] == "needs_input"


@pytest.mark.parametrize("row", ["05.2,Stone,100,m3,215,21500\n", ""], ids=["shrunk", "gone"])
def test_an_approval_whose_lines_fall_below_it_keeps_its_figure_and_is_flagged(tmp_path, row):
    office = road(tmp_path)
    office.judge(office.proposal())
    before = approved(office)
    costs_become(office, COSTS.replace(STONE, row))
    assert (approved(office), flags(office.proposal())) == (before, ["shrunk"])
    for view in ("packet.md", "packet.html"):
        assert "Check this approval" in (tmp_path / "outbox/road" / view).read_text()
    costs_become(office, COSTS)
    assert (flags(office.proposal()), office.proposals()) == ([], [])


def test_ids_in_notes_keep_their_lines_when_other_items_take_the_numbers(tmp_path):
    keep = note("constraint", lines=["03.1"], protected=True)
    office = road(tmp_path, less=measure(), gravel=measure("Less gravel", "03.1"), keep=keep)
    costs_become(
        office, COSTS.replace("05.2", "05.3").replace("03.1", "03.2") + SAND + "03.1,Soil,5,m3,2,10\n"
    )
    assert [p["lines"] for p in office.proposals()] == [["05.3"]]
    assert "keep.md" in office.packet()["rejections"][0]["reason"]
    assert "`05.2` as `05.3`" in notices(office)
    folder = tmp_path / "bundles/road"
    assert reported("validate", folder, folder / "less.md")[1]["lines"] == ["05.3"]
    assert reported("validate", folder, folder / "gravel.md")[0] == 1

    office.write("bundles/road/sand.md", measure("Less sand"))
    office.write("bundles/road/less.md", measure(reduction=0.2))
    office.run()
    assert {p["title"]: p["lines"] for p in office.proposals()} == {
        "Less stone": ["05.3"],
        "Less sand": ["05.2"],
    }


def test_an_id_keeps_one_meaning_after_it_has_passed_through_other_lines(tmp_path):
    office = road(tmp_path)
    for gravel, stone in (("05.2", "06.1"), ("06.1", "07.1")):
        costs_become(office, COSTS.replace("05.2", stone).replace("03.1", gravel))
        assert [p["lines"] for p in office.proposals()] == [[stone]]


def test_an_author_who_renumbers_the_constraint_with_the_estimate_is_taken_at_their_word(tmp_path):
    def table(*items):
        return HEADER + "".join(
            f"A{n},{item},10,m,{len(item)}0,{len(item)}00\n" for n, item in enumerate(items)
        )

    notes = {f"m{n}": measure(f"Less {n}", f"A{n}") for n in range(4)}
    office = road(
        tmp_path,
        table("Rail", "Signs", "Lights"),
        keep=note("constraint", lines=["A0", "A1"], protected=True),
    )
    keep = note("constraint", lines=["A1", "A2"], protected=True)
    office.project(costs=table("Mud", "Rail", "Signs", "Lights"), keep=keep, **notes)
    office.run()
    assert sorted(p["lines"][0] for p in office.proposals()) == ["A0", "A3"]


def test_a_line_that_leaves_a_pattern_keeps_its_protection(tmp_path):
    office = road(tmp_path, less=measure(), keep=note("constraint", lines=["05.*"], protected=True))
    costs_become(office, COSTS.replace("05.2", "06.1") + SAND)
    office.write("bundles/road/sand.md", measure("Less sand"))
    office.run()
    assert (office.proposals(), len(office.packet()["rejections"])) == ([], 2)


def test_a_protected_line_that_goes_is_asked_about_although_another_has_its_number(tmp_path):
    office = road(tmp_path, keep=note("constraint", lines=["05.2"], protected=True))
    costs_become(office, HEADER + "05.2,Gravel,3100,m3,180,558000\n")
    assert "Stone, which is gone" in office.packet()["baseline"]["questions"][0]["message"]
    office.write(
        "bundles/road/keep.md", note("constraint", "Now the gravel.", lines=["05.2"], protected=True)
    )
    office.run()
    assert office.packet()["status"] == "complete"


def test_derived_ids_outlive_edits_questions_and_a_new_file(tmp_path):
    office = road(tmp_path, "Item,Amount\nStone,1000\nRail,500\n", diary="Started.")
    folder = tmp_path / "bundles/road"
    stone, rail = re.findall(r"line-\w+", command("inspect", folder)[1])
    office.write("bundles/road/less.md", measure(line=stone))
    office.write("bundles/road/keep.md", note("constraint", lines=[rail], protected=True))
    office.run()
    office.judge(office.proposal())
    office.write("bundles/road/second.csv", "Item;Amount\nRail;550\nStone, crushed;900\n")
    office.run()
    assert office.packet()["status"] == "needs_input"
    (folder / "costs.csv").unlink()
    assert command("inspect", folder)[0] == 0, "before the daemon has seen it, too"
    office.write("bundles/road/rail.md", measure("Less rail", rail))
    office.run()
    assert (office.packet()["status"], office.proposals(), flags(office.proposal())) == ("complete", [], [])
    assert "keep.md" in office.packet()["rejections"][0]["reason"]


def test_a_saving_that_an_older_version_let_be_approved_twice_counts_once_and_says_so(tmp_path, monkeypatch):
    office = road(tmp_path)
    first = office.proposal()
    office.judge(first)
    once = approved(office, "road", "once")
    with monkeypatch.context() as older:
        older.setattr("savefold.decide.cover._binds", lambda *_: False)
        older.setattr("savefold.decide.promotion.Promotions.check", lambda *_: None)
        costs_become(office, COSTS.replace("4300,m3,215,924500", "4310,m3,215,926650"))
        office.judge(office.proposals()[0], file="second.json")
    office.write("bundles/road/diary.md", "A new run.")
    office.run()
    assert approved(office, "road", "once") == pytest.approx(once, rel=0.01)
    assert sorted(map(flags, office.packet()["proposals"])) == [[], ["overlap"]]
    receipts = office.receipt("verdict-1.json") + office.receipt("second.json")
    assert receipts.count("The totals count less") == 1
