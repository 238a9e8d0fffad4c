"""Teaches and recalls on a real ledger with the real validator, without the files in between."""

from harness.office import HEADER, measure, note
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.decide.verdict import Verdict
from savefold.learn.fold import FoldQuery
from savefold.learn.lessons import Teaching
from savefold.propose.people import propose_by_people
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.validator import validate
from savefold_daemon.ledger import learning, projects
from savefold_daemon.ledger.database import empty

RANGE = {"low": 0.08, "likely": 0.1, "high": 0.13}


class Site:
    """A project with one line and one measure."""

    def __init__(
        self, name, kind="thin", item="Stone", code="05.2", category="", cost=1_000_000, about=None, **keys
    ):
        row = f"{code},{item},1000,m3,{cost / 1000},{cost},{category}"
        files = {
            "costs.csv": f"{HEADER.strip()},category\n{row}\n",
            "project.md": note("project", **about or {}),
            "less.md": measure(
                **{
                    "title": f"Less {item}",
                    "line": code,
                    "reduction": RANGE,
                    **({"kind": kind} if kind else {}),
                    **keys,
                }
            ),
        }
        bundle = read_bundle(name, {file: text.encode() for file, text in files.items()})
        self.name, self.evidence = name, ProjectEvidence(bundle, read_baseline(bundle))
        (self.candidate,) = propose_by_people(bundle).candidates
        self.proposal = validate(self.candidate, self.evidence)


class School:
    def __init__(self):
        self.db, self.taught = empty(), 0

    def teach(self, site, decision="rejected", rationale="", proposal=None, number=None, **keys):
        self.taught += 1
        secret = site.evidence.bundle.project.confidential
        projects.update(self.db, site.name, confidential=secret)
        said = Verdict(
            proposal=site.proposal.id, decision=decision, expert="lead", rationale=rationale, **keys
        )
        teaching = Teaching(number or self.taught, said, proposal or site.proposal, secret)
        learning.teach(self.db, teaching)
        return teaching

    def outcomes(self, *ratios, decision="realised", **site):
        for ratio in ratios:
            past = Site(f"past-{self.taught}", **site)
            self.teach(past, decision, proposal=self.forecast(past), saving=ratio * past.proposal.saving.p50)

    def fold(self, site):
        return learning.recall(self.db, FoldQuery.about(site.evidence, [site.candidate]))

    def lessons(self, site):
        return self.fold(site).lessons_for([site.proposal])

    def reads(self, site):
        return " ".join(lesson.text for lesson in self.lessons(site))

    def chance(self, site):
        return self.fold(site).assess(site.proposal).acceptance

    def forecast(self, site):
        return validate(site.candidate, site.evidence, self.fold(site).adjustment(site.candidate))
