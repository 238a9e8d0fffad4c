import csv
import math
import random

import numpy as np
import pytest

from harness import SEED
from harness.office import command, reported
from savefold.learn.evaluation import Past, auc, evaluate, read_history, replay
from savefold_daemon.ledger import learning
from tests.learning.school import Site

HEADER = "project,expert,kind,saving,implementation_cost,decision\n"
NEW, OTHER = Site("new"), Site("new", kind="other")


def scored(history):
    return evaluate(history, list(replay(history)))


def synthetic(rows, taste, scale=1):
    """`taste` gives the log-odds of an approval from the kind, the project and the log payback."""
    chance, lines = random.Random(SEED), []
    for row in range(rows):
        kind, project, payback = chance.randrange(8), row // 10, chance.gauss(0, 1.2)
        saving = scale * chance.lognormvariate(9, 1)
        approved = chance.random() < 1 / (1 + math.exp(-taste(kind, project, payback)))
        figures = f"{saving:.2f},{saving * math.exp(payback):.2f}"
        lines.append(f"p{project},e{row % 3},k{kind},{figures},{'approved' if approved else 'rejected'}\n")
    return HEADER + "".join(lines)


@pytest.mark.parametrize(("decision", "sign"), [("approved", 1), ("rejected", -1)])
def test_the_first_verdict_moves_its_kind_most_and_its_own_project_further(school, decision, sign):
    before = school.chance(NEW)
    assert 0.4 < before < 0.6
    school.teach(Site("old"), decision)
    other, kind, home = (sign * (school.chance(site) - before) for site in (OTHER, NEW, Site("old")))
    assert 0 < other < kind < home < 0.4


def test_a_proposal_names_the_verdicts_that_moved_it(school):
    assert school.fold(NEW).assess(NEW.proposal).moved_by == ()
    school.teach(Site("old"), reason="too_risky")
    (moved,) = school.fold(NEW).assess(NEW.proposal).moved_by
    assert moved.startswith("Chance lowered")
    assert '1 rejection of this kind. Latest: verdict 1, lead rejected "Less Stone" in old' in moved


def test_the_replay_predicts_what_the_daemon_did(school):
    chance, predicted = random.Random(SEED), []
    sites = [
        Site(f"p{at % 3}", f"k{at % 4}", cost=10**5 * (at + 1), implementation_cost=9000) for at in range(9)
    ]
    for _ in range(160):
        site = chance.choice(sites)
        predicted.append(school.chance(site))
        school.teach(
            site, chance.choice(["approved", "rejected"]), reason=chance.choice([None, None, "wrong_data"])
        )
    replayed = list(replay(Past(judgement, 0) for judgement in learning.judgements(school.db)))
    assert replayed == pytest.approx(predicted, abs=1e-4)


@pytest.mark.parametrize(
    ("taste", "calibration_error"),
    [
        (lambda kind, project, payback: 2.5 if kind % 2 else -2.5, 0.06),
        # Ten verdicts a project are too few to be as sure of it as this taste deserves.
        (lambda kind, project, payback: 2 if project % 2 else -2, 0.15),
        (lambda kind, project, payback: -1.5 * payback - 1, 0.06),
        (lambda kind, project, payback: 1.5 * payback + 1, 0.06),
    ],
)
def test_it_learns_whichever_taste_the_experts_have(taste, calibration_error):
    result = scored(read_history("v.csv", synthetic(3000, taste).encode()))
    assert result.auc > 0.78
    assert result.calibration_error < calibration_error


def test_the_size_of_the_currency_makes_no_difference():
    small, large = (
        list(replay(read_history("v.csv", synthetic(300, lambda k, p, payback: -payback, scale).encode())))
        for scale in (1, 150)
    )
    assert small == pytest.approx(large, abs=1e-3)


def test_the_auc_counts_pairs_and_a_tie_as_half():
    assert auc(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])) == 3.5 / 4


def test_the_public_verdicts_are_predicted_and_their_shuffle_is_not(data):
    file = next((data / "verdicts").glob("*.csv"))
    history = read_history(file.name, file.read_bytes())
    result = scored(history)
    assert result.auc >= 0.68
    assert result.calibration_error <= 0.03
    assert result.baselines[1].auc == pytest.approx(0.578, abs=0.001)
    decisions = random.Random(SEED).sample([past.judgement.approved for past in history], len(history))
    shuffled = [
        p._replace(judgement=p.judgement._replace(approved=d))
        for p, d in zip(history, decisions, strict=True)
    ]
    assert scored(shuffled).auc == pytest.approx(0.5, abs=0.015)


def predictions(tmp_path, text):
    (tmp_path / "in.csv").write_text(text)
    code, _ = reported("evaluate", "verdicts", tmp_path / "in.csv", "--predictions", tmp_path / "out.csv")
    assert code == 0
    return [
        float(row["acceptance"]) for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    ]


def test_a_prediction_knows_neither_its_own_decision_nor_later_ones_nor_the_expert(tmp_path):
    lines = synthetic(80, lambda kind, project, payback: kind - 4).splitlines(keepends=True)
    before = predictions(tmp_path, "".join(lines))
    changed = "".join(lines[:41]).replace(",e1,", ",e2,") + "".join(lines[41:]).replace(
        "rejected", "approved"
    )
    after = predictions(tmp_path, changed)
    assert len(before) == 80
    assert after[:41] == before[:41]
    assert after != before


def test_a_row_without_an_answer_gets_a_chance_and_teaches_nothing(tmp_path):
    rows = [
        "a,x,k,100,50,Approve",
        "b,x,k,100,50,deferred",
        "c,x,k,100,50,",
        "d,x,k,100,50,REJECTED",
        "e,x,,-5,,reject",
    ]
    chances = predictions(tmp_path, HEADER + "\n".join(rows))
    assert len(chances) == 5
    assert chances[0] < chances[1] == chances[2] == chances[3]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER + "a,x,k,1,1,approved\na,x,k,1,1,maybe", "row 3"),
        (HEADER + "a,x,k,lots,1,approved", "`saving` is 'lots'"),
        ("project,kind\na,k", "no column `saving`"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, said):
    (tmp_path / "in.csv").write_text(text)
    code, printed = command("evaluate", "verdicts", tmp_path / "in.csv")
    assert code == 2
    assert said in printed


def test_predictions_never_overwrite_the_history(tmp_path):
    (file := tmp_path / "in.csv").write_text(text := HEADER + "a,x,k,1,1,approved")
    assert command("evaluate", "verdicts", file, "--predictions", file)[0] == 2
    assert file.read_text() == text
