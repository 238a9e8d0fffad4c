from harness.office import HEADER, note
from savefold import pipeline
from savefold.run.inputs import Sources
from savefold.validate.combine import band, compatible, stacked
from savefold.validate.draws import chance
from savefold.validate.measure import Candidate
from savefold.validate.stack import most_saved
from savefold.validate.validator import shape, validate


def evidence_of(lines, constraints=(), files=None, **project):
    rows = "".join(f"{code},Item {code},{q},pcs,{price},{q * price}\n" for code, q, price in lines)
    texts = {"costs.csv": HEADER + rows, "project.md": note("project", **{"uncertainty": 0, **project})}
    texts |= {f"limit-{n}.md": note("constraint", **keys) for n, keys in enumerate(constraints)}
    texts |= files or {}
    evidence = pipeline.read(Sources("case", {name: text.encode() for name, text in texts.items()}))
    assert evidence.questions == ()
    return evidence


def checked(evidence, /, source="m", **measure):
    shaped = shape({"title": source, **measure}, "person", source)
    return validate(shaped, evidence) if isinstance(shaped, Candidate) else shaped


def together(evidence, proposals):
    counted = compatible(proposals)
    assert len({proposal.saving.per for proposal in counted}) == 1
    most = most_saved(impact for proposal in counted for impact in proposal.impacts)
    return band(sum(stacked(counted, chance(evidence.simulation, "case"))), most)
