"""Reads each file of a bundle that may hold costs, with the `costs` concepts that name it."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from savefold.baseline.answers import both, extended, keys_of
from savefold.baseline.billing.deliveries import is_manifest, repeated_parts, stale_files
from savefold.baseline.billing.files import is_export
from savefold.baseline.lines import HeaderMemory, StatedAmount
from savefold.baseline.sources.choices import ReadingOrQuestion
from savefold.baseline.sources.reports import Report, as_report, may_be_report
from savefold.baseline.sources.result import FileReader, FileResult
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.names import is_award, is_pattern, matches
from savefold.bundle.read import Bundle
from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.common.words import listed
from savefold.tables.formats import format_named, suffix

_UNREAD = re.compile(
    r"doc|odt|rtf|pptx?|odp|numbers|pages|7z|rar|tar|jsonl?|eml|msg|mdb|accdb|sqlite|db"
    r"|[xdp]8\d|bc3|xltx?|fods|dat"
)

_Unread = tuple[Report, Callable[[], FileResult]]


@dataclass
class Files:
    results: dict[str, ReadingOrQuestion] = field(default_factory=dict)
    """By file, for the files that are meant to count."""
    notes: dict[str, ReadingOrQuestion] = field(default_factory=dict)
    """Cost tables inside notes that no concept names."""
    sources: dict[str, bytes | str] = field(default_factory=dict)
    answers: dict[str, list[ReadingInstructions]] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    """The files that a concept names one by one, and not by a pattern, as ones that count."""
    questions: list[Question] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    facts: list[StatedAmount] = field(default_factory=list)

    def notice(self, file: str, message: str) -> None:
        self.notices.append(Notice(message=message, file=file))


def find_file(name: str, concept: ReadingInstructions, files: Sequence[str]) -> str | None:
    """A path from the root or from the concept, in any case, or a bare name that only one file has."""
    name = unicodedata.normalize("NFC", name.strip()).replace("\\", "/")
    paths = [posixpath.normpath(name.lstrip("/"))]
    if not name.startswith("/"):
        paths.insert(0, posixpath.normpath(posixpath.join(posixpath.dirname(concept.id), name)))
    for path in paths:
        if path in files:
            return path
    for wanted in paths:
        for key in (
            str.casefold,
            lambda file: posixpath.basename(file).casefold(),
            lambda file: file.rpartition(".")[0].casefold(),
        ):
            if len(found := [file for file in files if key(file) == wanted.casefold()]) == 1:
                return found[0]
    return None


def find_files(name: str, concept: ReadingInstructions, files: Sequence[str]) -> list[str]:
    """The one file of that name, or else every cost file that it matches as a pattern."""
    if found := find_file(name, concept, files):
        return [found]
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(concept.id), name.strip()))
    readable = [
        file
        for file in files
        if suffix(file) not in ("md", "markdown")
        and (format_named(file) or suffix(file) in ("parquet", suffix(name)))
        and not is_manifest(file)
    ]
    for pattern in (beside, name) if is_pattern(name) else ():
        if matching := [file for file in readable if matches(file, pattern)]:
            return matching
    return []


def read_files(bundle: Bundle, remembered: HeaderMemory) -> Files:
    notes = {concept.file: concept for concept in (*bundle.concepts.values(), *bundle.indexes.values())}
    files = Files()
    _collect_answers(bundle, [*bundle.assets, *notes], files)
    memory = dict(remembered)
    recurs = bundle.project.recurs if "recurs" in bundle.project.model_fields_set else None
    # Answered files come first, so that others with the same header learn from them.
    teaching = {file for file, answers in files.answers.items() if any(each.columns for each in answers)}
    related = {
        x for each in files.answers.values() for costs in each for x in costs.alongside + costs.instead_of
    }
    reports: dict[str, _Unread] = {}
    for file in sorted([*bundle.assets, *notes], key=lambda file: (file not in teaching, file)):
        answers, note = files.answers.get(file, []), notes.get(file)
        if not _is_read(file, answers, None if note else bundle.assets[file], files):
            continue
        content = note.text if note else bundle.assets[file]
        data = note.text.encode() if note and answers else content
        is_report = not (note or answers or file in related) and may_be_report(file, bundle.assets[file])
        reader = FileReader(file, answers, dict(memory), recurs, is_report)
        read = cache(partial(reader.result, data, bundle.cache))
        report = as_report(reader, bundle.assets[file], read, bundle.cache) if is_report else None
        result, amounts, remarks = (None, report.amounts, report.remarks) if report else read()
        files.facts += amounts
        files.notices += [Notice(message=f"{file}: {remark}", file=file) for remark in remarks]
        if report and report.why_not_counted:
            reports[file] = report, partial(replace(reader, as_report=False).result, data, bundle.cache)
        elif result and not (note and not answers):
            files.results[file], files.sources[file] = result, content
            memory |= result.reading.learnt if result.reading else {}
        elif result and not result.weak:
            files.notes[file] = result
    _add_reports(reports, bundle, files)
    _drop_stale_parts(bundle, files)
    return files


def _add_reports(reports: Mapping[str, _Unread], bundle: Bundle, files: Files) -> None:
    has_costs = not all(each.may_be_no_costs for each in files.results.values())
    for file, (report, read) in reports.items():
        if has_costs:
            files.notice(file, report.why_not_counted)
        elif result := read().costs:  # It may be all that the project has.
            files.results[file], files.sources[file] = result, bundle.assets[file]


def _is_read(file: str, answers: Sequence[ReadingInstructions], data: bytes | None, files: Files) -> bool:
    """`data` is None for a note. A file that may be expected to count, and does not, gets a notice."""
    if is_award(file):
        return False
    if any(costs.ignore and not costs.sheets for costs in answers):
        files.notice(file, f"{file} is not counted, as a `costs` concept asks.")
        return False
    if answers or data is None or format_named(file) or is_export(file, data):
        return True
    if _UNREAD.fullmatch(suffix(file)) and not is_manifest(file):
        message = f"{file} is in a format that is not read. If it holds costs, save them as CSV or XLSX."
        files.notice(file, message)
    return False


def _drop_stale_parts(bundle: Bundle, files: Files) -> None:
    readings = {file: each.reading for file, each in files.results.items() if each.reading}
    exports = {file: each for file, each in readings.items() if each.delivery}
    stale = stale_files(bundle.assets, exports)
    copies = {file: f"it is a copy of {original}" for file, original in repeated_parts(exports).items()}
    for file, why in {**copies, **stale.files}.items():
        del files.results[file]
        files.notice(file, f"{file} is not counted, since {why}.")
    for file, missing in stale.incomplete.items():
        message = f"{file} lists parts that are not here: {missing}. Copy them in, or remove the manifest."
        files.questions.append(Question(message=message, file=file))


def answers_by_file(bundle: Bundle) -> dict[str, list[ReadingInstructions]]:
    files = Files()
    _collect_answers(bundle, list(bundle.assets), files)
    return files.answers


def _collect_answers(bundle: Bundle, names: Sequence[str], files: Files) -> None:
    general: dict[str, list[ReadingInstructions]] = {}
    for costs in bundle.all(ReadingInstructions):
        matching = find_files(costs.file, costs, names)
        if not matching:
            _say_unmatched(costs, list(bundle.assets), files)
            continue
        others = {
            key: tuple(found for name in getattr(costs, key) for found in find_files(name, costs, names))
            for key in ("alongside", "instead_of")
        }
        files.named |= {find_file(name, costs, names) or "" for name in (costs.file, *costs.alongside)}
        by_pattern = not find_file(costs.file, costs, names)
        for file in matching:
            (general if by_pattern else files.answers).setdefault(file, []).append(
                costs.but(file=file, **others)
            )
    for file, answers in general.items():
        # What is said of one month goes before what is said of them all.
        own = files.answers.get(file, [])
        files.answers[file] = [
            extended(each, keys_of(costs)).but(id=costs.id) for costs in own for each in answers
        ] or answers
    for file, answers in files.answers.items():
        try:
            files.answers[file] = _merged(answers)
        except InputError as error:
            files.questions.append(Question.about(error.within(file)))
            files.answers[file] = answers[:1]


def _say_unmatched(costs: ReadingInstructions, names: Sequence[str], files: Files) -> None:
    leaf = posixpath.basename(costs.file.strip().replace("\\", "/"))
    folders = {posixpath.dirname(file) for file in names if leaf != costs.file and matches(file, leaf)}
    others = listed([f"`file: {posixpath.join(each, leaf)}`" for each in sorted(folders)], "or", most=5)
    cure = f" If its folder has been renamed, write {others}." if others else ""
    if is_pattern(costs.file):  # The first month may be still to come.
        message = f"{costs.concept_file} is not used, since no file matches `{costs.file}`."
        files.notice(costs.concept_file, message + cure)
        return
    message = f"{costs.concept_file} names the file `{costs.file}`, which is not in the bundle.{cure}"
    if costs.ignore:
        files.notice(costs.concept_file, message)
    else:
        message += f" The files are: {listed(names, most=20) or 'none'}. Correct or remove it."
        files.questions.append(Question(message=message, file=costs.concept_file))


def _merged(answers: Sequence[ReadingInstructions]) -> list[ReadingInstructions]:
    """One concept for each sheet. What is said of the whole file holds for each of them."""
    sheets = list(dict.fromkeys(costs.sheets for costs in answers if costs.sheets and not costs.ignore)) or [
        ()
    ]
    merged = [costs for costs in answers if costs.ignore and costs.sheets]
    for names in sheets:
        same = [costs for costs in answers if costs.sheets in ((), names) and costs not in merged]
        if same:
            first, *others = same
            for other in others:
                first = _both(first, other)
            merged.append(first)
    return merged


def _both(first: ReadingInstructions, second: ReadingInstructions) -> ReadingInstructions:
    overridden = first.id in second.overrides or second.id in first.overrides
    if (first.ignore != second.ignore and not overridden) or not (merged := both(first, second)):
        cause = f"{first.concept_file} and {second.concept_file} say different things about it"
        raise InputError(cause, "Keep one.")
    return merged
