"""From a bundle to its baseline."""

import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal

from savefold.baseline.answers import extended
from savefold.baseline.choices import Candidate, Result
from savefold.baseline.currencies import currency_code, one_currency
from savefold.baseline.files import Files, read_files
from savefold.baseline.identity import with_ids
from savefold.baseline.lines import Baseline, HeaderMemory, Line, Source
from savefold.baseline.reading import Reading, exact, listed
from savefold.baseline.sheets import content, joined
from savefold.bundle.data import Costs, Initiative
from savefold.bundle.read import Bundle
from savefold.common.problems import Notice, Question


def read_baseline(bundle: Bundle, remembered: HeaderMemory | None = None) -> Baseline:
    """Never raises on bad content. A file with an open question gives no lines."""
    with _collector_paused():
        files = read_files(bundle, remembered or {})
        initiatives = [_initiative(item) for item in bundle.all(Initiative)]
        readings = _counted(files, has_lines=bool(initiatives))
        currency, readings = _currency(bundle, readings, files)
        lines = _lines(readings, files)
        if not lines and not initiatives and not files.questions:
            files.questions.append(_no_costs(files))
        else:
            for file in files.notes:
                _notice(
                    files,
                    file,
                    f"{file} has a table of costs. It is context, until a `costs` concept names the note.",
                )
        return Baseline(
            (*with_ids(lines, [line.id for line in initiatives]), *initiatives),
            currency,
            tuple(files.questions),
            (
                *(
                    Notice(message=text, file=file)
                    for file, each in readings.items()
                    for text in each.notices
                ),
                *files.notices,
            ),
            {key: value for each in readings.values() for key, value in each.learnt.items()},
            tuple(files.facts),
            tuple(account for each in readings.values() for account in each.accounts),
        )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large table is millions of small objects, which the cycle collector would walk again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _initiative(item: Initiative) -> Line:
    amount = Decimal(f"{item.annual_cost:.15g}")
    return Line(item.id, item.title, amount, Source(item.concept_file), category="initiative", per="yearly")


def _notice(files: Files, file: str, message: str) -> None:
    files.notices.append(Notice(message=message, file=file))


def _counted(files: Files, has_lines: bool) -> dict[str, Reading]:
    """The files that count. Copies and files without costs drop out; of the rest, a person must say."""
    results = dict(files.results)
    answers = [costs for each in files.answers.values() for costs in each]
    settled = {*files.answers, *(file for costs in answers for file in costs.alongside)}
    for costs in answers:
        for file in costs.instead_of:
            if file in settled:
                message = (
                    f"{costs.concept_file} leaves out {file}, which another `costs` concept counts. Keep one."
                )
                files.questions.append(Question(message=message, file=file))
            elif results.pop(file, None):
                _notice(files, file, f"{file} is not counted, as {costs.concept_file} asks.")
    doubtful = [
        file
        for file, each in results.items()
        if file not in settled and (each.weak or (each.reading and each.reading.vague))
    ]
    if has_lines or len(doubtful) < len(results):
        for file in doubtful:
            result = results.pop(file)
            why = (
                f"{result.place}: {result.message}"
                if not result.readings
                else f"{file}: nothing shows that its figures are costs."
            )
            _notice(files, file, f"{why} It is not counted; to count it, name it in a `costs` concept.")
    _drop_copies(results, settled, files)
    if (
        len(results) > 1
        and not settled.issuperset(results)
        and not all(each.weak for each in results.values())
    ):
        files.questions.append(_which_files(results, settled))
        files.questions += [result.question for result in results.values() if not result.reading]
        return {}
    files.questions += [result.question for result in results.values() if not result.reading]
    return {file: result.reading for file, result in sorted(results.items()) if result.reading}


def _drop_copies(results: dict[str, Result], settled: set[str], files: Files) -> None:
    """Sync tools name their copies in many ways, so content decides. The shortest name is the original."""
    originals: dict[object, str] = {}
    for file in (
        sorted(results, key=lambda file: (file not in settled, len(file), file)) if len(results) > 1 else ()
    ):
        reading = results[file].reading
        keys: list[object] = [files.sources[file]]
        if reading:
            dates = frozenset(
                (line.attributes.get("date"), line.attributes.get("reference")) for line in reading.lines
            )
            keys.append(
                (frozenset(content(reading).items()), reading.days, dates, frozenset(reading.currencies))
            )
        original = next((originals[key] for key in keys if key in originals), None)
        if original and file not in settled:
            del results[file]
            _notice(files, file, f"{file} is a copy of {original}, so its money is counted once.")
        elif original:
            _notice(
                files, file, f"{file} has the same lines as {original}. Both count, as `costs` concepts ask."
            )
        else:
            originals |= dict.fromkeys(keys, file)


def _which_files(results: Mapping[str, Result], settled: set[str]) -> Question:
    names = sorted(results)
    unsettled = [file for file in names if file not in settled]
    readings = {file: result.reading for file, result in results.items() if result.reading}

    def together(chosen: Sequence[str]) -> Reading | None:
        known = [readings[file] for file in chosen if file in readings]
        one = len(one_currency(set().union(*(each.currencies for each in known)))) < 2
        return joined(known) if len(known) == len(chosen) and one else None

    def answer(file: str, **keys: Sequence[str]) -> Costs:
        return extended(Costs(file=file), keys)

    kept = [file for file in names if file in settled]
    if kept:
        candidates = [
            Candidate(f"Only {listed(kept)}", answer(kept[0], instead_of=unsettled), together(kept))
        ]
    else:
        candidates = [
            Candidate(
                f"Only {file}",
                answer(file, instead_of=[other for other in names if other != file]),
                together([file]),
            )
            for file in names[:40]
        ]
    first = (kept or names)[0]
    rest = [file for file in unsettled if file != first]
    candidates.append(
        Candidate("All of them, added together", answer(first, alongside=rest), together(names))
    )
    totals = [file + (f" ({exact(readings[file].total)})" if file in readings else "") for file in names]
    message = f"Several files hold costs: {listed(totals, 12)}. Are they parts that add up, or versions and quotes of which one counts?"
    if shared := _shared_codes(list(readings.values())):
        message += f" These codes stand in more than one: {listed(shared, 5)}."
    message += " Save one candidate's concept as a .md file in the bundle."
    return Question(message=message, file=unsettled[0], candidates=tuple(each.choice for each in candidates))


def _shared_codes(readings: Sequence[Reading]) -> list[str]:
    counts = Counter(code for each in readings for code in {line.code for line in each.lines} if code)
    return sorted(code for code, count in counts.items() if count > 1)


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
            Candidate(
                f"Leave out {file}",
                Costs(file=file, ignore=True),
                joined([other for name, other in readings.items() if name != file]),
            )
            for file in (readings if len(readings) == 2 else ())
            if file not in files.answers
        ]
        message = (
            f"Currencies are never added together, but {listed(uses)}. Convert the amounts to one currency, leave a "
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
        for file in [file for file, each in readings.items() if not each.currencies]:
            _notice(
                files, file, f"{file} states no currency, and is taken to be in {currency} like the others."
            )
    return currency, readings


def _lines(readings: Mapping[str, Reading], files: Files) -> list[Line]:
    if len(readings) > 1 and (shared := _shared_codes(list(readings.values()))):
        _notice(
            files,
            "",
            f"These codes stand in more than one file, so their lines get other ids: {listed(shared)}.",
        )
    days = frozenset().union(*(each.days for each in readings.values()))
    lines: list[Line] = []
    for each in readings.values():
        # Exports for January and February together cover two months, not one month twice.
        if each.days and each.days != days:
            lines += [
                line._replace(to_year=365 / len(days)) if line.to_year != 1 else line for line in each.lines
            ]
        else:
            lines += each.lines
    return lines


def _no_costs(files: Files) -> Question:
    candidates = [
        candidate._replace(
            label=f"The table in {file}{': ' if candidate.label else ''}{candidate.label}"
        ).choice
        for file, result in files.notes.items()
        for candidate in result.candidates or (Candidate("", result.costs, result.reading),)
    ]
    message = "This bundle has no cost table. Add one, such as a CSV or XLSX file with a description and an amount on each row."
    if candidates:
        message += " A table in a note counts once a `costs` concept names it: save a candidate's concept as a .md file."
    return Question(message=message, candidates=tuple(candidates[:40]))
