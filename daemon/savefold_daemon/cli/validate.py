"""`validate`."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from savefold import pipeline
from savefold.bundle.concept import parse_concept
from savefold.common.documents import load_json, load_yaml
from savefold.common.errors import InputError
from savefold.common.text import decode
from savefold.common.words import money, percent, period
from savefold.decide.proposal import Proposal
from savefold.propose.people import measure_in
from savefold.run.inputs import Sources
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection, ValidatedProposal
from savefold.validate.solver import SolverError
from savefold.validate.validator import shape
from savefold.validate.validator import validate as check
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.fs import folders
from savefold_daemon.ledger import headers, lineage, reference_data
from savefold_daemon.ledger.cache import cache_in


def validate(bundle: Path, measure: Path, /, *, root: Root = HERE, json: Json = False) -> int:
    """Put one measure through the validator. Exits 1 if it is rejected.

    Args:
        bundle: A project's folder, or one cost file.
        measure: A .md, .yaml or .json file.
        root: The workspace whose settings, catalogue and prices to use, if there is one.
    """
    bundle = bundle.resolve(strict=True)
    result: Candidate | Rejection | ValidatedProposal = _read_measure(measure, bundle)
    if isinstance(result, Candidate):
        around = (folder.parent for folder in bundle.parents[:2] if root == HERE and folder.name == "bundles")
        evidence = pipeline.read(_sources(bundle, next(around, root), result))
        if evidence.questions:
            reason = " ".join(question.message for question in evidence.questions)
            result = _rejected(
                result.measure.title, f"The bundle has questions to answer first. {reason}", "grounding"
            )
        else:
            try:
                in_bundle = measure.suffix.lower() == ".md" and measure.resolve().is_relative_to(bundle)
                result = check(_on_todays_lines(result, evidence, in_bundle), evidence)
            except SolverError as error:
                raise InputError(str(error)) from None
    if json:
        print_json(result.model_dump(mode="json"))
    elif isinstance(result, Rejection):
        say(f"Rejected: {result.title}\n{result.reason}")
    else:
        _print(result, evidence.bundle.project.stage)
    return 1 if isinstance(result, Rejection) else 0


def _on_todays_lines(candidate: Candidate, evidence: ProjectEvidence, in_bundle: bool) -> Candidate:
    """A note of the bundle is read as the daemon reads it. In any other file, a former id still counts."""
    lineage = evidence.lineage
    if in_bundle and (note := evidence.bundle.concepts.get(candidate.source)):
        read = measure_in(note, lineage.note_keys.get(note.id, ""))
        return read if isinstance(read, Candidate) else candidate
    effects = tuple(
        effect.but(line=lineage.lines.id_of(lineage.lines.meant_by(effect.line) or "") or effect.line)
        for effect in candidate.measure.effects
    )
    return candidate.but(measure=candidate.measure.but(effects=effects))


def _rejected(title: str, reason: str, step: Literal["shape", "grounding"]) -> Rejection:
    return Rejection(title=title, reason=reason, step=step, origin="person")


def _read_measure(path: Path, bundle: Path) -> Candidate | Rejection:
    real = path.resolve(strict=True)
    file = real.relative_to(bundle).as_posix() if real.is_relative_to(bundle) else path.name
    try:
        text = decode(folders.read_file(real, folders.MAX_NOTE_BYTES)[0])
        if file.lower().endswith(".md"):
            return measure_in(parse_concept(file, text))
        data = load_json(text) if file.lower().endswith(".json") else load_yaml(text)
    except InputError as error:
        return _rejected(file, str(error.within(file)), "shape")
    if isinstance(data, dict):
        data = {"title": path.stem, **{key: value for key, value in data.items() if key != "type"}}
    return shape(data, "person", path.stem)


def _sources(bundle: Path, root: Path, candidate: Candidate) -> Sources:
    workspace, settings = config.load(root)
    with cache_in(workspace) as cache:
        folder = folders.read_bundle_or_file(bundle, cache)
    sources = Sources(
        bundle.name, folder.files, folder.refused, headers=headers.of(workspace), method=settings.method
    )
    if known := lineage.of(workspace, bundle):
        names = tuple(known.state.names.split("/"))
        sources = replace(sources, project=known.state.key, folder_names=names, lineage=known.lineage)
    if candidate.measure.kind is None:
        return sources
    data = reference_data.parse(reference_data.read(workspace.root))
    return replace(sources, catalogue=data.catalogue, prices=data.prices)


def _print(proposal: ValidatedProposal, stage: str) -> None:
    noun = Proposal.model_construct(**dict(proposal), negotiable=stage != "estimate").noun
    saving, net, sums = proposal.saving, proposal.net_value, proposal.economics
    say(f"Validated: {proposal.title}")
    print_table(
        (proposal.currency or "", ">P10", ">P50", ">P90"),
        (
            (f"{noun.capitalize()}, {period(saving.per)}", *map(money, (saving.p10, saving.p50, saving.p90))),
            ("Net value", *map(money, (net.p10, net.p50, net.p90))),
        ),
    )
    say(f"Formula: {proposal.formula}")
    say(f"Ceiling: {money(proposal.ceiling)}. Chance of a loss: {percent(sums.chance_of_loss)}.")
    if sums.sir is not None and sums.airr is not None and sums.payback_years is not None:
        say(f"Payback: {sums.payback_years:g} years. SIR: {sums.sir:.2f}. AIRR: {percent(sums.airr)}.")
    for note in proposal.notes:
        say(note)
