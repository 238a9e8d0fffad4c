"""A decision of 0.1.0 on a row whose description is read from other columns today."""

from harness.office import note
from savefold import analyse
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.decide.adopt import first_lineage, with_keys
from savefold.validate.evidence import project_evidence
from savefold.validate.lineage import Lineage

PAID_TWICE = "Town Council,Training,2019-04-01,5101,55360.66,Acme\n" * 2
FILES = {"costs.csv": f"Body Name,Type,Date,Invoice,Amount,Supplier\n{PAID_TWICE}".encode()}


def test_it_is_found_by_its_figures_and_its_place_among_twins():
    as_then = {"read.md": note("costs", file="costs.csv", columns={"description": "Body Name"}).encode()}
    (then,), (today,) = analyse(FILES | as_then).proposals, analyse(FILES).proposals
    bundle = read_bundle("town", FILES)
    evidence = project_evidence(bundle, read_baseline(bundle), Lineage())
    adopted = with_keys(then, first_lineage(evidence, [(evidence, [then])]))
    assert then.lines != today.lines
    assert tuple(impact.line_key for impact in adopted.impacts) == today.lines
