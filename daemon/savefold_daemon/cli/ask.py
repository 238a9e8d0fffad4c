"""`ask`."""

import uuid
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

from cyclopts import Parameter

from savefold.baseline.lines import Baseline, Line
from savefold.baseline.read import read_baseline
from savefold.bundle.document import is_document_file
from savefold.bundle.read import Bundle, read_bundle
from savefold.catalogue.kinds import Catalogue
from savefold.common.errors import InputError
from savefold.common.words import counted, money
from savefold.propose.model.ask import AskedLines, by_model, by_words, names_nothing
from savefold.propose.model.conversation import Rounds
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import StoppedError
from savefold.propose.model.question import TIMES, SumRequest, Unanswerable, request_in
from savefold.propose.model.sums import Sums, dated_span, sums_for
from savefold.validate.evidence import project_evidence
from savefold.validate.lineage import Lineage
from savefold_daemon import config
from savefold_daemon.cli.options import (
    HERE,
    Json,
    Root,
    print_json,
    print_table,
    printable,
    project_folder,
    say,
)
from savefold_daemon.fs import folders
from savefold_daemon.ledger import headers, lineage, requests
from savefold_daemon.ledger.cache import cache_in
from savefold_daemon.ledger.database import connect
from savefold_daemon.model.access import Access
from savefold_daemon.model.budgeted import BudgetedModel
from savefold_daemon.model.client import Claude
from savefold_daemon.model.retry import Retries
from savefold_daemon.workspace import Workspace

LONGEST_QUESTION = 1000
_ROWS = 40


class _Answer(NamedTuple):
    request: SumRequest
    sums: Sums = Sums()
    chosen_by: str = "text"
    refusal: str = ""


def ask(
    project: str,
    question: str,
    *,
    root: Root = HERE,
    json: Json = False,
    model: Annotated[bool, Parameter(help="Let the model choose the lines, where one is set.")] = True,
) -> int:
    """Answer a question from a project's cost lines. Exits 1 if no line fits, or it cannot be answered."""
    if not 0 < len(question.strip()) <= LONGEST_QUESTION:
        raise InputError(f"a question has 1 to {LONGEST_QUESTION:,} characters", "Ask it again.")
    workspace, settings = config.load(root)
    bundle = _bundle(workspace, project)
    known = lineage.of(workspace, workspace.bundles.resolve() / bundle.name)
    bundle, before = (known.lineage if known else Lineage()).with_folders_of(bundle)
    with cache_in(workspace) as cache:
        baseline = read_baseline(replace(bundle, cache=cache), headers.of(workspace))
    question = printable(question)
    access = Access.of(settings) if model else None
    questions = [one.message for one in bundle.questions + baseline.questions]
    by_the_model = partial(_by_model, workspace, access, bundle, baseline, before) if access else None
    answer = _Answer(SumRequest(question)) if questions else _answer(question, baseline, by_the_model)
    lines = tuple(sorted(answer.sums.lines, key=lambda line: -abs(line.amount)))
    part = Baseline(lines, baseline.currency, series=baseline.series)
    if json:
        print_json({"project": bundle.name, "question": question, **_as_json(answer, part, questions)})
    elif questions:
        say("\n".join(("The cost lines cannot be used until this is answered:", *questions)))
    elif answer.refusal:
        say(answer.refusal)
    else:
        _print(answer.request, answer.sums, part, answer.chosen_by)
    return 0 if part.lines else 1


def _answer(question: str, baseline: Baseline, model: Callable[[str], AskedLines] | None) -> _Answer:
    request, by, span = SumRequest(question), "text", dated_span(baseline)
    try:
        request = request_in(question, baseline, span.end if span else None)
        chosen, by = _choose(request, baseline, model)
        sums = sums_for(request, chosen.lines, baseline)
    except Unanswerable as error:
        return _Answer(request, Sums(), by, f"This cannot be answered. {error}")
    return _Answer(request, sums._replace(notices=(*chosen.notices, *sums.notices)), by)


def _choose(
    request: SumRequest, baseline: Baseline, model: Callable[[str], AskedLines] | None
) -> tuple[AskedLines, str]:
    """With what chose them."""
    if names_nothing(request.subject) and not request.is_plain:
        return AskedLines(baseline.lines), "text"
    stopped: tuple[str, ...] = ()
    if model:
        try:
            return model(request.subject), "model"
        except StoppedError as error:
            stopped = (f"The model did not choose. {error}",)
    chosen = by_words(request.subject, baseline)
    if chosen.unknown and not request.is_plain:
        raise Unanswerable(" ".join((*stopped, *chosen.notices)))
    return chosen._replace(notices=(*stopped, *chosen.notices)), "text"


def _as_json(answer: _Answer, part: Baseline, questions: list[str]) -> dict[str, Any]:
    request, sums, by, refusal = answer
    return {
        "chosen_by": by,
        "total": None if questions or refusal or part.total is None else float(part.total),
        "totals": {per: float(total) for per, total in part.totals.items()},
        "yearly_cost": part.yearly_cost if request.is_plain else None,
        "currency": part.currency,
        "periods": [{"from": str(each.start), "to": str(each.end)} for each in sums.periods],
        "by": request.by or None,
        "groups": [{"name": group.name, "total": float(group.total)} for group in sums.groups],
        "lines": list(map(_cited, part.lines)),
        "notices": [refusal] if refusal else sums.notices,
        "questions": questions,
    }


def _bundle(workspace: Workspace, project: str) -> Bundle:
    name = project_folder(workspace, project)
    with cache_in(workspace) as cache:
        folder = folders.read_bundle_folder(workspace.bundles / name, cache)
    return read_bundle(name, folder.files, folder.refused)


def _by_model(
    workspace: Workspace, access: Access, bundle: Bundle, baseline: Baseline, before: Lineage, question: str
) -> AskedLines:
    with cache_in(workspace) as cache:
        # No tool of this conversation opens a document, so only one that gives lines needs the consent.
        consent = access.model.documents and any(is_document_file(x.source.file) for x in baseline.as_read)
        # A confidential mark follows its document to a new name, and only the ledger knows the old one.
        whole = project_evidence(replace(bundle, cache=cache), baseline, before)
        disclosure = None if bundle.closed else Disclosure(whole, Catalogue(), consent)
    if disclosure is None or len(disclosure.baseline.lines) < len(baseline.lines):
        raise StoppedError(
            "confidential",
            "The project or some of its lines are confidential, or stand in an unsent document.",
        )
    workspace.state.mkdir(0o750, parents=True, exist_ok=True)
    account = requests.RunAccount(bundle.name, requests.ASKING + uuid.uuid4().hex)
    claude = Claude(access, workspace.clock)
    with closing(connect(workspace.ledger, create=True)) as db, closing(claude):
        model = BudgetedModel(db, claude, account, Retries(db, claude, bundle.name))
        return by_model(question, disclosure, Rounds(model, access.budget))


def _cited(line: Line) -> dict[str, Any]:
    return {
        "id": line.id,
        "description": line.description,
        "amount": float(line.amount),
        "per": line.per,
        "date": line.date and line.date.isoformat(),
        "source": {name: value for name, value in line.source._asdict().items() if value is not None},
    }


def _print(request: SumRequest, sums: Sums, part: Baseline, by: str) -> None:
    lines, currency = part.lines, part.currency
    if sums.groups:
        shown = sums.groups if request.top or request.by in TIMES else sums.groups[:_ROWS]
        print_table(
            (request.by.capitalize(), ">Amount"), [(each.name, f"{each.total:,.2f}") for each in shown]
        )
        if len(shown) < len(sums.groups):
            say(f"{len(sums.groups) - len(shown):,} more: see `--json`.")
    elif lines:
        rows = ((line.id, line.description, money(float(line.amount)), line.source) for line in lines[:_ROWS])
        print_table(("Line", "Description", ">Amount", "Source"), rows)
        if lines[_ROWS:]:
            say(f"{counted(len(lines) - _ROWS, 'smaller line')} more: see `--json`.")
    for per, total in part.totals.items():
        some = [line for line in lines if line.per == per]
        period = " a year" if per == "yearly" else ""
        if sums.periods:
            period = " and".join(f" from {each.start} to {each.end}" for each in sums.periods)
        elif part.series or any(line.to_year != 1 for line in some):
            yearly = f", or {money(sum(line.cost for line in some), currency)} a year"
            period = f" as stated{yearly if request.is_plain else ''}"
        say(f"Total: {money(float(total), currency)}{period}, in {counted(len(some), 'line')}.")
    how = "The model chose the lines" if by == "model" else "The lines were chosen by the question's words"
    say(
        "\n".join(
            (f"{how}, and code added them up." if lines else "No line fits the question.", *sums.notices)
        )
    )
