"""Builds small bundles, and puts them through the real reader, validator and review."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.common.documents import dump_yaml
from savefold.method import Policy
from savefold.programme.candidates import option_candidates, option_limit
from savefold.programme.programme import programme_questions
from savefold.propose.people import propose_by_people
from savefold.review.findings import Review
from savefold.review.review import review
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.validator import validate

TODAY = date(2027, 6, 1)
RANGE = {"low": 0.05, "likely": 0.1, "high": 0.2}


def concept(type, body="", **keys):
    return f"---\n{dump_yaml({'type': type, **keys})}---\n{body}\n".encode()


def initiative(**keys):
    """One with nothing wrong with it, unless `keys` say so."""
    sound = {"owner": "team", "objectives": ["goal"], "annual_cost": 1_000_000, "annual_value": 2_000_000}
    return concept("initiative", **{**sound, **keys})


def measure(line="1", reduction=RANGE, lever="quantity", **keys):
    effects = [{"line": line, "lever": lever, "reduction": reduction}]
    return concept("measure", **{"title": "A saving", "effects": effects, **keys})


def costs(*descriptions):
    rows = [f'{n},"{text}",100,m,1000,100000' for n, text in enumerate(descriptions, 1)]
    return "\n".join(["code,description,quantity,unit,unit_price,amount", *rows]).encode()


def programme(**concepts):
    """Each keyword is a concept id."""
    given = {"goal": concept("objective"), "team": concept("team", capacity=100), **concepts}
    return {f"{name}.md": text for name, text in given.items()}


def questions(files):
    return programme_questions(read_bundle("test", files))


@dataclass
class Reviewed:
    evidence: ProjectEvidence
    proposals: list
    rejections: list
    review: Review

    @property
    def on_programme(self):
        return [f for f in self.review.findings if f.subject in self.evidence.bundle.concepts]

    @property
    def checks(self):
        return [(f.check, f.severity) for f in self.on_programme]

    def proposal(self, name=None):
        """By kind or by title. With no name, the one that a person wrote."""
        (found,) = [
            p for p in self.proposals if (name in (p.kind, p.title) if name else p.origin == "person")
        ]
        return found

    def findings(self, name=None):
        return {f.check: f for f in self.review.by_proposal[self.proposal(name).id]}

    def gate(self, name=None):
        return self.review.gates[self.proposal(name).id]

    def options(self, name):
        return {option.option: option for option in self.review.options if option.initiative == name}


def reviewed(files, candidates=(), **settings):
    bundle, policy = read_bundle("test", files), Policy(**settings)
    evidence = ProjectEvidence(bundle, read_baseline(bundle), (partial(option_limit, bundle),))
    people = propose_by_people(bundle)
    assert not evidence.questions + programme_questions(bundle) + people.questions + people.rejections
    results = [
        validate(c, evidence) for c in (*people.candidates, *option_candidates(evidence, policy), *candidates)
    ]
    proposals = [result for result in results if result.status == "validated"]
    rejections = [result for result in results if result.status == "rejected"]
    return Reviewed(evidence, proposals, rejections, review(evidence, proposals, {}, policy, TODAY))
