"""Several cost files in one bundle: copies, versions, or parts that add up."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from itertools import chain

from savefold.baseline.answers import extended
from savefold.baseline.reading import Reading, exact
from savefold.baseline.series.combine import Bills, find_bills
from savefold.baseline.series.members import bills_among
from savefold.baseline.series.names import DeliveryName, mentions_any
from savefold.baseline.sources.alike import questions_of, unlike_the_rest
from savefold.baseline.sources.choices import CandidateAnswer, ReadingOrQuestion
from savefold.baseline.sources.files import Files
from savefold.baseline.sources.overlap import content, looks_like_money
from savefold.baseline.sources.sheets import sum_of
from savefold.bundle.data import Project, ReadingInstructions
from savefold.common.problems import HOW_TO_CHOOSE, Question
from savefold.common.words import listed
from savefold.tables.formats import is_document

_ANY_YEAR = 2000


def counted_files(files: Files, project: Project, has_lines: bool) -> tuple[dict[str, Reading], Bills]:
    """The files that count. Copies and files without costs drop out; of the rest, a person must say."""
    results = dict(files.results)
    alongside = (file for each in files.answers.values() for costs in each for file in costs.alongside)
    settled = {*files.answers, *alongside}
    _drop_left_out(results, settled, files)
    _drop_without_costs(results, settled, has_lines, files)
    asked = len(files.questions)
    bills = find_bills(_readings(results), project, files)
    in_doubt = len(files.questions) > asked
    results = {file: result for file, result in results.items() if file not in bills.dropped}
    dated = bills.files | _bills_with_questions(results, project)
    yearless = _months_without_a_year(results.keys() - dated)
    _drop_copies(results, dated | yearless, files)
    if settled & dated or (len(dated) > 1 and not settled):
        settled |= dated
    if _are_monthly_bills(yearless, results, project, files):
        settled |= yearless
    if _may_be_versions(results, settled, dated):
        usable = {file: result for file, result in results.items() if result.reading or result.candidates}
        if len(usable) > 1 and not settled.issuperset(usable):
            files.questions.append(_which_files(usable, settled & results.keys(), yearless))
        in_doubt = True
    files.questions += questions_of(results, dated)
    return ({}, Bills()) if in_doubt else (_readings(results), bills)


def _readings(results: Mapping[str, ReadingOrQuestion]) -> dict[str, Reading]:
    return {file: result.reading for file, result in sorted(results.items()) if result.reading}


def _drop_left_out(results: dict[str, ReadingOrQuestion], settled: Collection[str], files: Files) -> None:
    """Those that a concept names under `instead_of`."""
    for costs in chain.from_iterable(files.answers.values()):
        for file in costs.instead_of:
            if file in settled:
                message = (
                    f"{costs.concept_file} leaves out {file}, which another `costs` concept counts. Keep one."
                )
                files.questions.append(Question(message=message, file=file))
            elif results.pop(file, None):
                files.notice(file, f"{file} is not counted, as {costs.concept_file} asks.")


def _drop_without_costs(
    results: dict[str, ReadingOrQuestion], settled: Collection[str], has_lines: bool, files: Files
) -> None:
    """Unless the project has nothing else, in which case their questions are asked."""
    sure = [each for each in results.values() if not each.may_be_no_costs]
    doubtful = [
        file
        for file, each in results.items()
        if file not in settled
        and each.may_be_no_costs
        and (is_document(file) or not looks_like_money(each, sure))
    ]
    doubtful = unlike_the_rest(doubtful, results)
    if not has_lines and len(doubtful) == len(results):
        has_figures = not all(each.weak for each in results.values())
        doubtful = [file for file in doubtful if has_figures and results[file].weak and is_document(file)]
    for file in doubtful:
        files.notice(file, results.pop(file).why_not_counted)


def _bills_with_questions(results: Mapping[str, ReadingOrQuestion], project: Project) -> set[str]:
    """A month that has a question of its own is still one of the bills."""
    likely = {file: each.readings[0] for file, each in results.items() if each.readings}
    if all(results[file].reading for file in likely):
        return set()
    return {file for each in bills_among(likely, project) for file in each.files}


def _may_be_versions(results: Mapping[str, ReadingOrQuestion], settled: set[str], dated: Set[str]) -> bool:
    known = results.keys() <= settled or results.keys() <= dated
    return len(results) > 1 and not known and not all(each.weak for each in results.values())


def _months_without_a_year(files: Collection[str]) -> set[str]:
    """One file for each month, where several months are named as `january.csv` is."""
    names = (DeliveryName(file) for file in sorted(files, key=lambda file: (len(file), file), reverse=True))
    months = {x.month_alone: x.path for x in names if x.month_alone and not mentions_any(x.path, "estimated")}
    return set(months.values()) if len(months) > 1 else set()


def _are_monthly_bills(
    yearless: set[str], results: Mapping[str, ReadingOrQuestion], project: Project, files: Files
) -> bool:
    """Whether they are all the costs, and would add up in any year. Adds a notice if so.

    Costs that are said to be yearly cannot be added without their dates, and nor can those beside dated
    bills, which may be for the same months.
    """
    readings = _readings(results)
    if not yearless or not yearless == readings.keys() == results.keys():
        return False
    if any(line.per == "yearly" for each in readings.values() for line in each.lines):
        return False
    in_a_year = {f"{_ANY_YEAR}/{file}": reading for file, reading in readings.items()}
    if {file for each in bills_among(in_a_year, project) for file in each.files} != in_a_year.keys():
        return False
    message = (
        f"{listed(sorted(yearless))} are added up as monthly bills. Nothing gives their year, so they have "
        "no yearly cost and are not compared. Move them into a folder that is named for their year."
    )
    files.notice(min(yearless), message)
    return True


def _drop_copies(results: dict[str, ReadingOrQuestion], bills: Collection[str], files: Files) -> None:
    """Sync tools name their copies in many ways, so content decides. The shortest name is the original."""
    originals: dict[object, str] = {}
    settled = files.named
    if len(results) < 2 or all(file in bills for file in results):
        return
    for file in sorted(results, key=lambda file: (file not in bills, file not in settled, len(file), file)):
        reading = results[file].reading
        keys: list[object] = [files.sources[file]]
        if reading:
            dates = frozenset(
                (line.attributes.get("date"), line.attributes.get("reference")) for line in reading.lines
            )
            keys.append((frozenset(content(reading).items()), dates, frozenset(reading.currencies)))
        original = next((originals[key] for key in keys if key in originals), None)
        if file in bills:  # The same rent in January and in February is no copy.
            originals |= dict.fromkeys(keys, file)
        elif original and file not in settled:
            del results[file]
            files.notice(file, f"{file} is a copy of {original}, so its money is counted once.")
        elif original:
            files.notice(
                file, f"{file} has the same lines as {original}. Both count, as `costs` concepts ask."
            )
        else:
            originals |= dict.fromkeys(keys, file)


def _which_files(
    results: Mapping[str, ReadingOrQuestion], settled: set[str], yearless: Collection[str]
) -> Question:
    names = sorted(results)
    unsettled = [file for file in names if file not in settled]
    readings = {file: result.reading for file, result in results.items() if result.reading}

    def together(chosen: Sequence[str]) -> Reading | None:
        return sum_of([readings.get(file) for file in chosen])

    def answer(file: str, **keys: Sequence[str]) -> ReadingInstructions:
        return extended(ReadingInstructions(file=file), keys)

    kept = [file for file in names if file in settled]
    if kept:
        candidates = [
            CandidateAnswer(f"Only {listed(kept)}", answer(kept[0], instead_of=unsettled), together(kept))
        ]
    else:
        candidates = [
            CandidateAnswer(
                f"Only {file}",
                answer(file, instead_of=[other for other in names if other != file]),
                together([file]),
            )
            for file in names[:40]
        ]
    first = (kept or names)[0]
    rest = [file for file in unsettled if file != first]
    candidates.append(
        CandidateAnswer("All of them, added together", answer(first, alongside=rest), together(names))
    )
    totals = [file + (f" ({exact(readings[file].total)})" if file in readings else "") for file in names]
    message = (
        f"Several files hold costs: {listed(totals, most=12)}. Are they parts that add up, or versions and "
        "quotes of which one counts?"
    )
    if shared := shared_codes(list(readings.values())):
        message += f" These codes stand in more than one: {listed(shared, most=5)}."
    message += f" Choose {HOW_TO_CHOOSE}."
    if yearless:
        message += (
            f" Or, if {listed(sorted(yearless))} are monthly bills, move them into a folder that is named "
            "for their year. They then add up by themselves, and have a yearly cost."
        )
    return Question(message=message, file=unsettled[0], candidates=tuple(each.choice for each in candidates))


def shared_codes(readings: Sequence[Reading]) -> list[str]:
    counts = Counter(code for each in readings for code in {line.code for line in each.lines} if code)
    return sorted(code for code, count in counts.items() if count > 1)
