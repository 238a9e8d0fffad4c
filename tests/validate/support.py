from savefold.run.inputs import Sources
from savefold.validate.combine import combined, compatible
from savefold.validate.draws import chance
from savefold.validate.measure import Candidate
from savefold.validate.validator import shape, validate
from tests.office import HEADER, note


def ground_of(lines, constraints=(), files=None, **project):
    rows = "".join(f"{code},Item {code},{q},pcs,{price},{q * price}\n" for code, q, price in lines)
    texts = {"costs.csv": HEADER + rows, "project.md": note("project", **{"uncertainty": 0, **project})}
    texts |= {f"limit-{n}.md": note("constraint", **keys) for n, keys in enumerate(constraints)} | (
        files or {}
    )
    ground = Sources("case", {name: text.encode() for name, text in texts.items()}).ground
    assert ground.questions == ()
    return ground


def checked(ground, source="m", **measure):
    shaped = shape({"title": source, **measure}, "person", source)
    return validate(shaped, ground) if isinstance(shaped, Candidate) else shaped


def together(ground, proposals):
    [band] = combined(compatible(proposals), chance(ground.simulation, "case")).values()
    return band
