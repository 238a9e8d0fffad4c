"""Small projects, put through the catalogue and the validator."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path

from savefold.baseline.lines import Baseline, Line, Source
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.catalogue.kinds import load_catalogue
from savefold.method import Policy
from savefold.prices.reference import PriceReference
from savefold.propose.offers import Offers, ProposerInputs
from savefold.propose.registry import PROPOSERS, all_limits
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import ValidatedProposal
from savefold.validate.validator import validate

ROOT = Path(__file__).parents[2]


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


BUILT_IN = files_in(ROOT / "shared/catalogue")


@cache
def built_in():
    return load_catalogue(BUILT_IN)


def line(description, quantity=1, unit="", price=100_000, *, amount=None, category="", **attributes):
    quantity, price = Decimal(str(quantity)), Decimal(str(price))
    amount = quantity * price if amount is None else Decimal(str(amount))
    source = Source("costs.csv")
    day = date.fromisoformat(attributes["date"]) if "date" in attributes else None
    return Line(
        "", description, amount, source, quantity, unit, price, "", category, attributes=attributes, date=day
    )


@dataclass
class Run:
    evidence: ProjectEvidence
    offers: Offers

    def proposals(self, kind=None):
        results = [
            validate(c, self.evidence) for c in self.offers.candidates if kind in (None, c.measure.kind)
        ]
        assert all(isinstance(result, ValidatedProposal) for result in results), results
        return results

    def proposal(self, kind):
        (proposal,) = self.proposals(kind)
        return proposal

    def miss(self, kind):
        assert not self.proposals(kind)
        (miss,) = (miss for miss in self.offers.near_misses if miss.kind == kind)
        return miss

    @property
    def notices(self):
        return " ".join(notice.message for notice in self.offers.notices)


def run(lines, facts="", *, notes=None, catalogue=None, minimum=0, **project):
    """The lines get the ids L1, L2 and so on. `facts` is YAML, without its braces."""
    keys = "".join(f"{key}: {value}\n" for key, value in {"currency": "USD", **project}.items())
    files = {"project.md": f"---\ntype: project\n{keys}facts: {{{facts}}}\n---\n", **(notes or {})}
    bundle = read_bundle("test", {name: text.encode() for name, text in files.items()})
    assert not bundle.questions
    numbered = (x._replace(id=x.id or f"L{n}", per=bundle.project.recurs) for n, x in enumerate(lines, 1))
    return _run(bundle, Baseline(tuple(numbered), bundle.project.currency), catalogue, minimum)


def run_files(files, minimum=0):
    bundle = read_bundle("test", files)
    return _run(bundle, read_baseline(bundle), None, minimum)


def _run(bundle, baseline, catalogue, minimum):
    catalogue = catalogue or built_in()
    given = ProposerInputs(ProjectEvidence(bundle, baseline), catalogue, PriceReference(), Policy(), minimum)
    evidence = replace(given.evidence, kind_limits=all_limits(given))
    given = replace(given, evidence=evidence)
    return Run(evidence, PROPOSERS["catalogue"].propose(given) + PROPOSERS["detectors"].propose(given))
