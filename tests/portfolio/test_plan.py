import random
from itertools import combinations, count

import pytest

from harness import seeds
from harness.knapsack import instance, planned
from harness.office import HEADER, measure, note, reported
from savefold.portfolio.plan import options
from savefold.portfolio.plan.choose import choose
from savefold.portfolio.plan.cluster import PlanItem
from savefold.portfolio.plan.menu import Menu, alone
from savefold.validate.combine import breaks_constraint
from tests.portfolio.planning import Sketch, brute_force, cut, menus_of, plan_for, random_sketch


@pytest.fixture(params=["small choices tried out", "all left to the solver"])
def either_way(request, monkeypatch):
    if "solver" in request.param:
        monkeypatch.setattr(options, "MOST_TRIED", 0)


def titles(plan):
    return sorted(each.title for each in plan.chosen)


def causes(plan):
    return {each.title: each.cause for each in plan.left_out}


def test_the_best_set_beats_the_greedy_one(either_way):
    plan = planned([(8, 5), (11, 7), (6, 4), (4, 3)], 14)
    assert (sorted(plan.selected), plan.cost, plan.net_value, plan.optimal) == (["1", "2", "3"], 14, 21, True)


@pytest.mark.parametrize(("kind", "optimum"), [(1, 9147), (2, 1514), (3, 2397)])
def test_it_finds_the_published_optima(data, kind, optimum, either_way):
    items, budget, _ = instance(data / "selection" / f"knapPI_{kind}_100_1000_1")
    plan = planned(items, budget)
    assert (plan.net_value, plan.optimal, plan.gap) == (optimum, True, 0)
    assert sum(items[int(id)][1] for id in plan.selected) == plan.cost <= budget


@pytest.mark.parametrize("seed", seeds(6))
def test_settling_most_choices_before_the_solver_loses_nothing(seed):
    chance = random.Random(seed)
    costs = [chance.randrange(1, 60) for _ in range(150)]
    items = [(cost + chance.choice((10, 11, 12)), cost) for cost in costs]
    budget = sum(costs) // chance.choice((2, 3, 9))
    best = [0] * (budget + 1)
    for value, cost in items:
        best[cost:] = map(max, best[cost:], (before + value for before in best))
    plan = planned(items, budget)
    assert (plan.net_value, plan.optimal) == (best[budget], True)


@pytest.mark.parametrize("seed", seeds(16))
def test_it_matches_brute_force_with_overlaps_alternatives_prerequisites_and_constraints(seed, either_way):
    chance = random.Random(seed)
    sketches = [random_sketch(chance, "one", 7, 2), random_sketch(chance, "two", 4)]
    menus, sets = menus_of(*sketches), [sketch.sets() for sketch in sketches]
    for share in (0.2, 0.45, 1):
        budget = round(sum(sketch.cost(sketch.measures) for sketch in sketches) * share, 2)
        plan = plan_for(menus, budget)
        chosen = [(s, [each.title for each in plan.chosen if each.project == s.name]) for s in sketches]
        assert plan.optimal and plan.cost <= budget
        assert plan.net_value == pytest.approx(brute_force(sets, budget), abs=0.05)
        assert all(sketch.allows(names) for sketch, names in chosen)
        assert plan.net_value == pytest.approx(sum(sketch.value(names) for sketch, names in chosen), abs=0.05)
        assert sum(each.net_value for each in plan.chosen) == pytest.approx(plan.net_value, abs=0.011)
        assert len(plan.chosen) + len(plan.left_out) == 11 and "time" not in causes(plan).values()


def test_twenty_measures_on_one_line_compound():
    shares = [n / 100 for n in range(5, 25)]
    measures = {f"m{s}": {"effects": [cut("A", s)], "implementation_cost": 1000} for s in shares}
    sketch = Sketch("crowded", {"A": 100_000}, measures)
    plan = plan_for(menus_of(sketch), 4999.99)
    best = ["m0.21", "m0.22", "m0.23", "m0.24"]
    assert (titles(plan), plan.optimal) == (best, True)
    assert plan.net_value == pytest.approx(sketch.value(best), abs=0.01)


def test_whole_units_and_a_least_quantity_bind_the_plan_as_they_bind_the_total(office, either_way):
    fleet = note("constraint", lines=["V"], whole_units=True, min_quantity=3)
    notes = {
        name: measure(name, "V", 0.25, implementation_cost=cost)
        for name, cost in (("a", 1), ("b", 2), ("c", 3))
    }
    costs = f"{HEADER}V,Vans,8,pc,1000,8000\n"
    office.project(costs=costs, project=note("project", uncertainty=0), fleet=fleet, **notes)
    office.run()
    plan = reported("plan", "--budget", 3, "--root", office.root)[1]
    assert (plan["net_value"], plan["optimal"]) == (3000 - 3, True)


def test_a_measure_alone_is_worth_what_its_packet_says():
    keys = {"implementation_cost": 1234.56, "upkeep": 300, "value_lost": 150, "escalation": 0.02}
    sketch = Sketch("one", {"A": 77_777}, {"m": {"effects": [cut("A", 0.1), cut("A", 0.1, "price")], **keys}})
    assert plan_for(menus_of(sketch), 2000).net_value == sketch.packet().proposals[0].net_value.p50


def test_a_plan_holds_exactly_the_sets_that_could_all_be_promoted():
    shares = {"a": 0.2, "b": 0.125, "c": 0.13, "d": 0.05}
    sketch = Sketch("p", {"A": 1000}, {n: {"effects": [cut("A", s)]} for n, s in shares.items()}, {"A": 0.3})
    proposals = {proposal.title: proposal for proposal in sketch.packet().proposals}
    [cluster] = menus_of(sketch)[0].clusters
    for chosen in [*combinations(range(4), 2), *combinations(range(4), 3)]:
        last, *others = (proposals[cluster.items[item].title] for item in chosen)
        assert (cluster.option(chosen) is None) == bool(breaks_constraint(last, others))


@pytest.mark.parametrize("cost", [3_33, 1_000_000_01, 400_000_000_000_07])
def test_a_budget_holds_to_the_cent(cost, either_way):
    costs = [cost, cost + 2, cost + 5, cost + 11]
    menu = Menu("p", tuple(alone(PlanItem(str(n), "", "open", c, c + 3 * n)) for n, c in enumerate(costs)))
    short, enough = (choose([menu], 3 * cost + extra, None, lambda: 60) for extra in (6, 7))
    assert (sorted(short.selected), short.optimal) == (["2", "3"], True)
    assert (sorted(enough.selected), enough.optimal) == (["0", "1", "2"], True)


def test_with_no_time_it_gives_a_plan_within_the_budget_and_an_honest_gap():
    plan = planned([(8, 5), (11, 7), (6, 4), (4, 3)], 14, seconds=0)
    assert (plan.net_value, plan.optimal) == (19, False)
    assert plan.cost <= 14 and plan.net_value + plan.gap >= 21


@pytest.mark.parametrize("seed", seeds(8))
def test_wherever_time_runs_out_the_plan_keeps_the_rules_and_the_gap_covers_the_best(seed, monkeypatch):
    monkeypatch.setattr(options, "MOST_TRIED", 0)
    sketch = random_sketch(random.Random(seed), "p", 9)
    menus, budget = menus_of(sketch), round(sketch.cost(sketch.measures) / 3, 2)
    best = brute_force([sketch.sets()], budget)
    for clock in (lambda: 0, lambda: 1e-9, lambda ticks=count(3, -1): next(ticks)):  # noqa: B008
        plan = choose(menus, round(budget * 100), None, clock)
        assert sketch.allows(titles(plan)) and plan.cost <= budget
        assert plan.net_value - 0.05 <= best <= plan.net_value + plan.gap + 0.05
        assert plan.optimal == (plan.gap == 0)


def test_it_says_why_each_proposal_is_left_out():
    def one(line, share, cost, **keys):
        return {"effects": [cut(line, share)], "implementation_cost": cost, **keys}

    measures = {
        "best": one("A", 0.3, 100),
        "rival": one("B", 0.01, 10, excludes=["best"]),
        "crowded out": one("A", 0.01, 90),
        "dear": one("C", 0.3, 2000),
        "dependent": one("D", 0.1, 0, requires=["dear"]),
        "orphan": one("E", 0.1, 0, requires=["nothing"]),
        "loser": one("F", 0.01, 500),
        "deep": one("G", 0.2, 0),
        "too deep": one("G", 0.15, 0),
    }
    plan = plan_for(menus_of(Sketch("p", dict.fromkeys("ABCDEFG", 1000), measures, {"G": 0.25})), 1000)
    assert titles(plan) == ["best", "deep"]
    assert causes(plan) == {
        "rival": "alternative",
        "crowded out": "overlap",
        "dear": "budget",
        "dependent": "prerequisite",
        "orphan": "prerequisite",
        "loser": "loss",
        "too deep": "constraint",
    }
    [larger] = plan.larger_budgets
    assert (larger.budget, larger.gain, len(larger.adds), larger.drops) == (2100, 2000, 2, ())


@pytest.mark.parametrize("seed", seeds(4))
def test_each_larger_budget_buys_what_the_plan_says_it_would(seed):
    chance = random.Random(seed)
    menus = menus_of(*(random_sketch(chance, name, 5) for name in "abc"))
    plan = plan_for(menus, 9000)
    assert plan.larger_budgets[-1].net_value == plan_for(menus, 1e9).net_value
    for larger in plan.larger_budgets:
        assert larger.budget > 9000 and plan_for(menus, larger.budget).net_value == larger.net_value
