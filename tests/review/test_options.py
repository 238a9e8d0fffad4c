import pytest

from savefold.validate.combine import compatible
from tests.review.reviewing import concept, costs, initiative, measure, programme, reviewed

STOP, BUY = "stop-low-value-work", "buy-instead-of-build"
POOR = {"objectives": [], "annual_value": 300_000, "vendor_cost": 400_000, "confidence": 0.8}


def test_a_sound_initiative_only_continues():
    result = reviewed(programme(a=initiative()))
    assert (list(result.options("a")), result.proposals) == (["continue"], [])


def test_the_options_stand_side_by_side():
    files = programme(a=initiative(**POOR, effort=120, quarter="Q1"), big=concept("team", capacity=200))
    options = reviewed(files).options("a").values()
    assert [
        (o.option, o.cost, o.per, o.value, o.saving, o.risk_reduction, o.confidence) for o in options
    ] == [
        ("continue", 1_000_000, "yearly", 300_000, 0, 0, 0.8),
        ("mitigate", 1_150_000, "yearly", 300_000, -150_000, 0.33, 0.8333),
        ("redirect", 1_000_000, "yearly", 300_000, 0, 0.33, 0.8333),
        ("buy", 400_000, "yearly", 300_000, 600_000, 0.33, 0.8333),
        ("stop", 80_000, "once", 0, 700_000, 1, 1),
    ]
    assert all(option.trade_offs for option in options)


def test_buying_and_stopping_are_validated_alternatives_net_of_value_lost():
    result = reviewed(programme(a=initiative(**POOR)))
    buy, stop = result.proposal(BUY), result.proposal(STOP)
    assert (buy.likely_saving, buy.implementation_cost, buy.saving.per) == (600_000, 80_000, "yearly")
    assert (stop.likely_saving, stop.implementation_cost, stop.origin) == (700_000, 80_000, "rule")
    assert stop.saving.p90 <= 700_000
    assert "1,000,000 - value lost 300,000 = 700,000" in stop.workings
    assert compatible(result.proposals) == [stop]


def test_options_on_different_initiatives_are_no_alternatives():
    result = reviewed(programme(a=initiative(annual_value=0), b=initiative(vendor_cost=1)))
    assert len(compatible(result.proposals)) == 2


@pytest.mark.parametrize(
    "keys",
    [{"vendor_cost": 1_200_000}, {"vendor_cost": 999_000}, {"objectives": []}, {"annual_value": 999_000},
     {"objectives": [], "annual_value": None}],
)  # fmt: skip
def test_an_option_that_does_not_pay_is_shown_and_not_proposed(keys):
    result = reviewed(programme(a=initiative(**keys)))
    assert {"buy", "stop"} & set(result.options("a"))
    assert result.proposals == result.rejections == []


@pytest.mark.parametrize("spelt", ["Stop-Low-Value-Work", "stop_low_value_work", "stop low value work"])
def test_a_muted_kind_is_not_proposed(spelt):
    files = programme(a=initiative(**POOR), project=concept("project", muted_kinds=spelt))
    assert [proposal.kind for proposal in reviewed(files).proposals] == [BUY]


def test_an_option_that_a_constraint_forbids_says_so_and_is_not_proposed_in_part():
    result = reviewed(programme(a=initiative(**POOR), c=concept("constraint", lines="a", max_reduction=0.6)))
    assert ([proposal.kind for proposal in result.proposals], result.rejections) == ([BUY], [])
    assert "Not proposed, since the constraints in c.md forbid it." in result.options("a")["stop"].trade_offs


@pytest.mark.parametrize(
    ("line", "kind", "lever", "ceiling"),
    [("a", STOP, "quantity", 300_000), ("a", BUY, "price", 400_000), ("a", BUY, "quantity", 300_000),
     ("1", STOP, "quantity", 30_000)],
)  # fmt: skip
def test_naming_a_kind_raises_no_limit_where_the_option_does_not_apply(line, kind, lever, ceiling):
    files = programme(a=initiative(vendor_cost=600_000), m=measure(line, 0.9, lever, kind=kind))
    (rejection,) = reviewed({**files, "costs.csv": costs("Rent")}).rejections
    assert rejection.ceiling == ceiling


def move(name, **concepts):
    option = reviewed(programme(**concepts)).options(name).get("redirect")
    return option and " ".join(option.trade_offs)


def test_work_moves_to_its_own_teams_next_quarter_with_room():
    work = {
        name: initiative(effort=70, quarter=due)
        for name, due in zip("abc", ("2027-Q4", "2027-Q4", "2028-Q1"), strict=True)
    }
    assert "to team in 2028-Q2, where there is room for 100. Its value starts 2 quarters later" in move(
        "a", **work
    )


def test_work_that_others_wait_for_moves_to_another_team_and_not_to_a_later_quarter():
    work = {"a": initiative(effort=70, quarter=1), "b": initiative(effort=70, quarter=1)}
    work["c"] = initiative(quarter=2, depends_on="a")
    assert move("a", **work) is None
    assert "to spare in Q1" in move("a", **work, spare=concept("team", capacity=70))


def test_work_moves_to_after_its_dependency():
    assert "in Q4" in move("a", a=initiative(quarter=2, depends_on="b"), b=initiative(quarter=3))
