"""Finds the one tender in a project's `award/` folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from savefold.baseline.answers import concept_text
from savefold.baseline.reading import Ambiguous, exact
from savefold.bundle.names import is_award
from savefold.bundle.read import Bundle
from savefold.common.problems import HOW_TO_CHOOSE, Choice, Question
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.prices.bids.read import Unclear, asking, read_tab
from savefold.prices.bids.tender import PriceInstructions, Tender
from savefold.prices.notes import PriceNotes, notes_in
from savefold.tables.formats import format_named, is_document, read_document, suffix

_MOST_CANDIDATES = 40


@dataclass(frozen=True)
class AwardFile:
    file: str = ""
    tender: Tender | None = None
    """None while there are questions."""
    titles: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()


def read_award(bundle: Bundle) -> AwardFile | None:
    """None if the folder holds no prices. Never raises on bad content."""
    files = [file for file in bundle.assets if is_award(file) and format_named(file)]
    if not files:
        return None
    answers = (note for note in bundle.concepts.values() if note.type == "costs")
    notes = notes_in(answers, list(bundle.assets))
    read = list(_each_file(bundle, files, notes))
    questions = [question for each in read for question in each.questions]
    questions += notes.questions if notes.in_doubt & set(files) else []
    priced = [each for each in read if each.tender]
    # A contract beside its bid tab tells of the same award.
    priced.sort(
        key=lambda each: (-len(each.tender.bids), -len(each.tender.winner.lines)) if each.tender else ()
    )
    if len({round(each.tender.winner.total) for each in priced if each.tender}) > 1:
        questions.append(_which_file(priced))
    if priced:
        # A letter that cannot be read does not put a clear bid tab in doubt.
        questions = [
            question for question in questions if question.file == "" or not is_document(question.file)
        ]
    if questions:
        return AwardFile(questions=tuple(questions))
    return priced[0] if priced else None


def _each_file(bundle: Bundle, files: Sequence[str], notes: PriceNotes) -> Iterator[AwardFile]:
    for file in files:
        costs = notes.about(file).but(file=file)
        if costs.ignore or file in notes.in_doubt or suffix(file) == "md":
            continue
        try:
            with asking(file, costs):
                tab = read_tab(file, read_document(file, bundle.assets[file]), costs, is_award=True)
                if not (tender := _own(tab.tenders, bundle, costs)) and not is_document(file):
                    raise Ambiguous("it has no priced lines. Add the file that has the agreed prices.")
            yield AwardFile(file, tender, tab.titles if len(tab.tenders) == 1 else (), tab.remarks)
        except Unclear as unclear:
            yield AwardFile(file, questions=(unclear.question,))


def _own(tenders: Sequence[Tender], bundle: Bundle, costs: PriceInstructions) -> Tender | None:
    """A whole letting holds many contracts."""
    names = {
        *map(
            plain,
            [costs.project] if costs.project else (*bundle.folder_names, bundle.name, bundle.project.title),
        )
    }
    own = tenders if len(tenders) < 2 else [each for each in tenders if plain(each.project) in names]
    if len(own) == 1 or not tenders:
        return own[0] if own else None
    raise Ambiguous(
        f"it holds several contracts: {listed([each.project for each in tenders])}. Which is this project's?",
        [(each.project, {"project": each.project}) for each in tenders[:_MOST_CANDIDATES]],
    )


def _which_file(priced: Sequence[AwardFile]) -> Question:
    totals = [f"{each.file} ({exact(each.tender.winner.total)})" for each in priced if each.tender]
    return Question(
        message=f"award/ holds files with different totals: {listed(totals)}. Keep the one that was agreed, "
        f"or leave out each of the others {HOW_TO_CHOOSE}.",
        candidates=tuple(
            Choice(
                label=f"Leave out {each.file}",
                concept=concept_text(PriceInstructions(file=each.file, ignore=True)),
            )
            for each in priced[:_MOST_CANDIDATES]
        ),
    )
