import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from savefold.learn.fold import Fold, FoldQuery
from savefold_daemon.ledger import learning, projects
from tests.learning.school import School, Site

WHY = "The frost goes too deep here."
SECRET = {"confidential": True}


@pytest.mark.parametrize(
    ("like", "level"),
    [
        ({"kind": "Thin", "cost": 20}, "kind"),
        ({"kind": "thin"}, "size"),
        ({"item": "STONE"}, "item"),
        ({"code": "5010057"}, "code"),
        ({"category": "pavement"}, "category"),
    ],
)
def test_a_rationale_reaches_measures_of_the_same_structure(school, like, level):
    school.teach(Site("old", code="5010057", category="Pavement"), rationale=WHY)
    (lesson,) = school.lessons(Site("new", **{"kind": None, "item": "Lamps", "code": "9", **like}))
    assert (lesson.level, lesson.sources[0].project) == (level, "old")
    assert lesson.text.endswith(WHY)


def test_neither_shared_words_nor_a_shared_row_number_make_measures_similar(school):
    school.teach(Site("old", code="1"), rationale="Less Lamps, as in any relamp.")
    assert not school.lessons(Site("new", kind="relamp", item="Lamps", code="1"))


@pytest.mark.parametrize("reason", ["already_done", "wrong_data"])
def test_a_reason_about_one_project_stays_there(school, reason):
    old, new = Site("old"), Site("new")
    before = school.fold(new)
    school.teach(old, rationale=WHY, reason=reason)
    assert WHY in school.reads(old)
    assert school.fold(new) == before


def test_a_counter_starts_at_two_moves_by_one_and_drops_its_lesson_at_zero(school):
    seen = []
    for at, decision in enumerate(["rejected", "rejected", "approved", "approved", "approved"]):
        school.teach(Site(f"p{at}"), decision)
        seen.append(
            {each.stance: each.counter for each in school.fold(Site("new")).lessons if each.level == "kind"}
        )
    assert [counters.get("against") for counters in seen] == [2, 3, 2, 1, None]
    assert [counters.get("for") for counters in seen] == [None, None, 2, 3, 4]


@pytest.mark.parametrize(("share", "stance"), [(0.9, "for"), (0.1, "against")])
def test_an_outcome_votes(school, share, stance):
    school.outcomes(share)
    assert [lesson.stance for lesson in school.lessons(Site("new"))] == [stance]


def test_the_newest_rationale_shows_against_a_majority_and_behind_silent_verdicts(school):
    site = Site("old")
    for _ in range(20):
        school.teach(site, "approved", "Fine.")
    school.teach(site, "rejected", WHY)
    for _ in range(6):
        school.teach(site, "rejected")
    assert WHY in school.reads(Site("new"))


def test_a_very_long_rationale_is_cut(school):
    school.teach(Site("old"), rationale="word " * 3000)
    assert school.reads(Site("new")).endswith("…")
    assert len(school.reads(Site("new"))) < 2300


@pytest.mark.parametrize("later", [False, True])
def test_nothing_of_a_confidential_project_is_in_another_fold_or_goes_to_a_model(school, later):
    school.teach(Site("bunker", title="Thinner vault", about={} if later else SECRET), rationale=WHY)
    projects.update(school.db, "bunker", confidential=True)
    elsewhere = school.fold(Site("new")).model_dump_json()
    assert not [word for word in (WHY, "bunker", "vault") if word in elsewhere]
    home = Site("bunker", about=SECRET)
    assert WHY in school.reads(home)
    assert not school.fold(home).for_model()


def test_a_note_that_turns_confidential_takes_its_verdicts_with_it(school):
    school.teach(Site("old"), rationale=WHY)
    assert school.fold(Site("old")).for_model()
    assert not school.fold(Site("old", confidential=True)).for_model()
    learning.conceal(school.db, "old", ["less.md"])
    assert not school.fold(Site("old")).for_model()
    assert not school.lessons(Site("new"))


def test_recalling_the_fold_writes_nothing(school, tmp_path):
    school.teach(Site("old"), rationale=WHY)
    school.db.execute("VACUUM INTO ?", (str(tmp_path / "ledger.db"),))
    turned = Site("old", confidential=True)
    with closing(sqlite3.connect(f"{(tmp_path / 'ledger.db').as_uri()}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        fold = learning.recall(db, FoldQuery.about(turned.evidence, [turned.candidate]))
    assert WHY in fold.lessons_for([turned.proposal])[0].text
    assert not fold.for_model()


def test_a_model_gets_revisions_and_lessons_on_the_lines_before_any_measure_exists(school):
    site = Site("new", kind=None)
    school.teach(Site("old"), rationale=WHY)
    school.teach(site, "revise", "Use the new survey.")
    texts = [
        lesson.text for lesson in learning.recall(school.db, FoldQuery.about(site.evidence, [])).for_model()
    ]
    assert "Use the new survey." in texts[0]
    assert any(WHY in text for text in texts)


def test_the_fold_stops_growing_and_survives_being_stored(school):
    sites, sizes = [Site(f"p{at}") for at in range(4)], []
    for rounds in (200, 600):
        for at in range(rounds):
            school.teach(sites[at % 4], ("rejected", "approved", "realised")[at % 3], WHY, saving=70_000)
        stored = school.fold(sites[0]).model_dump_json()
        sizes.append(len(stored))
    assert sizes[1] < 1.2 * sizes[0]
    assert Fold.model_validate_json(stored).assess(sites[0].proposal) == school.fold(sites[0]).assess(
        sites[0].proposal
    )


SITES = [
    Site("a"),
    Site("a", kind="other", code="7"),
    Site("b", cost=70_000, implementation_cost=900),
    Site("c", kind=None),
]
SAID = st.fixed_dictionaries(
    {
        "site": st.sampled_from(SITES),
        "decision": st.sampled_from(["approved", "rejected", "revise", "deferred", "realised"]),
        "reason": st.sampled_from([None, "too_risky", "already_done"]),
        "rationale": st.sampled_from(["", WHY]),
        "saving": st.floats(-1e5, 1e6),
    }
)


@settings(max_examples=40)
@given(st.lists(st.tuples(SAID, st.booleans()), min_size=4, max_size=14))
def test_taking_verdicts_back_leaves_a_ledger_that_never_saw_them(history):
    saw, never = School(), School()
    with closing(saw.db), closing(never.db):
        taught = [saw.teach(**said) for said, _ in history]
        for teaching, (said, stays) in reversed(list(zip(taught, history, strict=True))):
            if stays:
                never.teach(**said, number=teaching.number)
            else:
                learning.unteach(saw.db, teaching)
        rows = [
            [line for line in each.db.iterdump() if 'INTO "projects"' not in line] for each in (saw, never)
        ]
        assert rows[0] == rows[1]
