import math
from functools import reduce

import pytest
import yaml

from savefold_daemon.workspace import BUILT_IN
from tests.validate.support import checked, evidence_of, together

CASES = yaml.safe_load((BUILT_IN / "shared/golden/validator.yaml").read_text())


def cases(key):
    return pytest.mark.parametrize("case", [c for c in CASES if key in c], ids=lambda case: case["name"])


@cases("measures")
def test_the_validator_gives_the_golden_figures(case):
    evidence = evidence_of(case["lines"], case.get("constraints", ()), **case.get("project", {}))
    results = []
    for n, measure in enumerate(case["measures"]):
        results.append(checked(evidence, f"m{n}", **{k: v for k, v in measure.items() if k != "expect"}))
        for path, expected in measure["expect"].items():
            near = (
                expected if isinstance(expected, str) else pytest.approx(expected, case.get("within", 1e-9))
            )
            assert reduce(getattr, path.split("."), results[-1]) == near, (n, path)
    if "combined" in case:
        assert together(evidence, results).p50 == pytest.approx(
            case["combined"], rel=case.get("within", 1e-6)
        )


@cases("widening")
def test_correlation_widens_a_sum(case):
    count, amount, reduction = case["equal_lines"].values()
    evidence = evidence_of([(f"L{n}", 1, amount) for n in range(count)])
    saving = checked(
        evidence, effects=[{"line": f"L{n}", "reduction": reduction} for n in range(count)]
    ).saving
    independent = (reduction["high"] - reduction["low"]) * amount * math.sqrt(count)
    assert (saving.p90 - saving.p10) / independent == pytest.approx(case["widening"], rel=case["within"])
