"""From a bundle to its baseline."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import chain

from savefold.baseline.billing.read import on_grouping
from savefold.baseline.identity import with_ids
from savefold.baseline.like_notices import notices_of
from savefold.baseline.lines import Baseline, HeaderMemory, Line, Source
from savefold.baseline.reading import Reading, Topic
from savefold.baseline.series.combine import Bills, one_off_exports, series_lines
from savefold.baseline.sources.choices import CandidateAnswer
from savefold.baseline.sources.files import Files, read_files
from savefold.baseline.sources.sheets import joined
from savefold.baseline.sources.versions import counted_files, shared_codes
from savefold.bundle.data import Initiative, ReadingInstructions
from savefold.bundle.read import Bundle, confidential_files
from savefold.common.collector import collector_paused
from savefold.common.problems import HOW_TO_CHOOSE, Question
from savefold.common.words import listed
from savefold.tables.currencies import currency_code, one_currency


def read_baseline(bundle: Bundle, remembered: HeaderMemory | None = None) -> Baseline:
    """Never raises on bad content. A file with an open question gives no lines."""
    with collector_paused():
        return _baseline(bundle, remembered or {})


def _baseline(bundle: Bundle, remembered: HeaderMemory) -> Baseline:
    files = read_files(bundle, remembered)
    initiatives = [_initiative(item) for item in bundle.all(Initiative)]
    readings, bills = counted_files(files, bundle.project, has_lines=bool(initiatives))
    currency, readings = _currency(bundle, readings, files)
    bills = bills if readings else Bills()
    dated = bills.files if bills.entries else frozenset()
    lines: Sequence[Line] = _lines(
        {file: each for file, each in readings.items() if file not in dated}, files
    )
    taken, secret = [line.id for line in initiatives], frozenset(confidential_files(bundle) if dated else ())
    rows: Sequence[Line] = ()
    period = year = None
    lines, bills = bills.with_ids(lines, taken) if dated else (with_ids(lines, taken), bills)
    if bills.is_series:
        rows = bills.rows or ()
        lasting, period, year = series_lines(bills, secret, files)
        lines = [*lines, *with_ids(lasting, taken)]
    elif dated:
        lines = [*lines, *bills.rows, *with_ids(one_off_exports(bills, secret), taken)]
    if not lines and not initiatives and not files.questions:
        files.questions.append(_no_costs(files))
    else:
        for file in files.notes:
            files.notice(
                file,
                f"{file} has a table of costs. It is context, until a `costs` concept names the note.",
            )
    exports = [each for file, each in readings.items() if each.delivery and file in dated]
    unsaid = {Topic.DATES, Topic.GROUPING} if exports[1:] else {Topic.DATES}
    if exports[1:]:
        files.notice("", on_grouping(exports, lines))
    remarks = (
        (file, said)
        for file, each in readings.items()
        for said in each.notices
        if said.topic not in unsaid or file not in dated
    )
    return Baseline(
        tuple(chain(lines, initiatives)),
        currency,
        tuple(files.questions),
        (*notices_of(remarks, dated), *files.notices),
        {
            key: value
            for each in readings.values()
            for key, value in each.learnt.items()
            if key not in each.choices
        },
        tuple(files.facts),
        tuple(account for each in readings.values() for account in each.accounts),
        rows,
        period,
        year,
    )


def _initiative(item: Initiative) -> Line:
    amount = Decimal(f"{item.annual_cost:.15g}")
    return Line(item.id, item.title, amount, Source(item.concept_file), category="initiative", per="yearly")


def _currency(
    bundle: Bundle, readings: dict[str, Reading], files: Files
) -> tuple[str | None, dict[str, Reading]]:
    stated = bundle.project.currency
    found = one_currency(set().union(*(each.currencies for each in readings.values())), stated)
    if len(found) > 1:
        uses = [
            f"{file} is in {listed(sorted(each.currencies))}"
            for file, each in readings.items()
            if each.currencies
        ]
        uses += [f"the project is in {stated}"] if stated else []
        candidates = [
            CandidateAnswer(
                f"Leave out {file}",
                ReadingInstructions(file=file, ignore=True),
                joined([other for name, other in readings.items() if name != file]),
            )
            for file in (readings if len(readings) == 2 else ())
            if file not in files.answers
        ]
        candidates += [
            CandidateAnswer(
                f"{file} is in {stated}, although it says {listed(sorted(each.currencies))}",
                ReadingInstructions(file=file, currency=stated),
                joined(list(readings.values())),
            )
            for file, each in readings.items()
            if stated
            and len(readings) == 1
            and not any(costs.currency for costs in files.answers.get(file, ()))
        ]
        message = (
            f"Currencies are never added together, but {listed(uses)}. Convert the amounts to one "
            "currency, leave a "
            "file out, or correct `currency` in the project or in a `costs` concept."
        )
        files.questions.append(
            Question(
                message=message,
                file=next(iter(readings)),
                candidates=tuple(each.choice for each in candidates),
            )
        )
        return stated, {}
    currency = currency_code(min(found)) if found else None
    if currency and not stated:
        silent = [file for file, each in readings.items() if not each.currencies]
        if silent:
            verbs = "state no currency, and are" if silent[1:] else "states no currency, and is"
            files.notice(silent[0], f"{listed(silent)} {verbs} taken to be in {currency} like the others.")
    return currency, readings


def _lines(readings: Mapping[str, Reading], files: Files) -> Sequence[Line]:
    if len(readings) > 1 and (shared := shared_codes(list(readings.values()))):
        files.notice(
            "",
            f"These codes stand in more than one file, so their lines get other ids: {listed(shared)}.",
        )
    if len(readings) == 1:
        return list(next(iter(readings.values())).lines)
    return [line for each in readings.values() for line in each.lines]


def _no_costs(files: Files) -> Question:
    candidates = [
        candidate._replace(
            label=f"The table in {file}{': ' if candidate.label else ''}{candidate.label}"
        ).choice
        for file, result in files.notes.items()
        for candidate in result.candidates or (CandidateAnswer("", result.costs, result.reading),)
    ]
    message = (
        "This bundle has no cost table. Add one, such as a CSV or XLSX file with a description and an "
        "amount on each row."
    )
    if candidates:
        message += f" A table in a note counts once a `costs` concept names it: choose one {HOW_TO_CHOOSE}."
    return Question(message=message, candidates=tuple(candidates[:40]))
