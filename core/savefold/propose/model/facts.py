"""Model-read facts: what code checks of one when it is supplied, and again at every run."""

from collections.abc import Iterable, Iterator

from savefold.bundle.document import Passage, comparable
from savefold.bundle.read import normal_path
from savefold.catalogue.facts import GroundedFact, as_range, stated_facts
from savefold.catalogue.kinds import Catalogue
from savefold.common.errors import InputError
from savefold.common.values import digest
from savefold.propose.model.consultation import ReadFact
from savefold.propose.model.figures import Meaning, holds_figure
from savefold.propose.model.instructions import tainted
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import Rejection

LONGEST_QUOTE = 600


def grounded(read: ReadFact, evidence: ProjectEvidence, catalogue: Catalogue) -> GroundedFact:
    """Raises `InputError` with the reason why it does not hold on these files."""
    rule, bundle = catalogue.kinds.get(read.kind), evidence.bundle
    if rule is None or (fact := rule.facts.get(read.name)) is None:
        raise InputError("No rule is waiting for it")
    line = evidence.line_with(read.line_key) if fact.names_lines else None
    if fact.names_lines and line is None:
        raise InputError("It needs the `line` that it is about")
    if len(read.quote) > LONGEST_QUOTE or len(read.quote.split()) < 2:
        raise InputError(f"Its quote must be a sentence or a row, of at most {LONGEST_QUOTE} characters")
    single = fact.but(type="yes_no") if fact.type == "lines" else fact
    try:
        value = as_range(single, read.value, evidence.baseline.currency).likely
    except InputError as error:
        raise InputError(f"Its value cannot be used: {error.cause}") from None
    if fact.type == "lines" and not value:
        raise InputError("Give it only for the lines that it holds for, with the value `yes`")
    passage = bundle.quoted(read.file, read.quote, read.page)
    if why := tainted(passage, read.file):
        raise InputError(why)
    text = bundle.text(read.file)
    meaning = Meaning.of(read.name, fact, line.unit if line else "", evidence.baseline.currency)
    if text and single.type != "yes_no" and not holds_figure(passage, value, meaning, text.text):
        raise InputError(f"Its quote does not hold the figure {read.value} as {meaning}")
    file, line_id = normal_path(bundle.todays_name(read.file)), line.id if line else ""
    changed = read.context not in ("", context_of(passage))
    return GroundedFact(read.name, line_id, value, read.label, file, read.quote, passage, changed)


def context_of(passage: Passage) -> str:
    return digest(comparable(passage.excerpt()))[:16]


def still_grounded(
    facts: Iterable[ReadFact], evidence: ProjectEvidence, catalogue: Catalogue
) -> Iterator[GroundedFact]:
    return (each for each in regrounded(facts, evidence, catalogue) if isinstance(each, GroundedFact))


def regrounded(
    facts: Iterable[ReadFact], evidence: ProjectEvidence, catalogue: Catalogue
) -> Iterator[GroundedFact | Rejection]:
    """Without those that a person has stated since, so that no document is opened for them."""
    stated = stated_facts(evidence.bundle.project)
    for read in facts:
        if read.name not in stated and (not read.line_key or evidence.line_with(read.line_key)):
            try:
                yield grounded(read, evidence, catalogue)
            except InputError as error:
                yield read.rejection("grounding", f"It was read earlier, and no longer holds. {error}")
