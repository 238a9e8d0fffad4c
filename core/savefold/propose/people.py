"""People's own measures: concepts of `type: measure`."""

from collections.abc import Mapping
from types import MappingProxyType

from savefold.bundle.concept import Concept
from savefold.bundle.keys import own_keys
from savefold.bundle.read import Bundle
from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.propose.offers import Offers
from savefold.validate.measure import Candidate, Measure
from savefold.validate.result import Rejection
from savefold.validate.validator import shape


def measure_in(concept: Concept, key: str = "") -> Candidate | Rejection:
    """Raises `InputError` on a key that looks misspelt."""
    found = shape({"title": concept.title, **own_keys(concept, Measure.model_fields)}, "person", concept.id)
    return found.but(note_key=key) if key and isinstance(found, Candidate) else found


def propose_by_people(bundle: Bundle, note_keys: Mapping[str, str] = MappingProxyType({})) -> Offers:
    found, questions = [], []
    for concept in bundle.concepts.values():
        if concept.type == "measure" and not concept.deprecated:
            try:
                found.append(measure_in(concept, note_keys.get(concept.id, "")))
            except InputError as error:
                questions.append(Question.about(error))
    candidates = [item for item in found if isinstance(item, Candidate)]
    # A copy's name is the original's with something added, so the shortest name stands.
    longest_first = sorted(candidates, key=lambda item: len(item.source))[::-1]
    same = {item.measure: item for item in longest_first}
    originals = {item.note_key or item.source: item for item in longest_first}
    notices = []
    for item in candidates:
        file = f"{item.source}.md"
        if (original := same[item.measure]) is not item:
            message = f"{file} is the same measure as {original.source}.md, so it counts once."
            notices.append(Notice(message=message, file=file))
        elif (original := originals[item.note_key or item.source]) is not item:
            message = (
                f"{file} looks like a copy of {original.source}.md, so only one of them counts on a line. "
                "Delete one, or, if it is another measure, give it a file name and a title of its own."
            )
            notices.append(Notice(message=message, file=file))
    return Offers(
        candidates=tuple(item for item in candidates if same[item.measure] is item),
        notices=tuple(notices),
        rejections=tuple(item for item in found if isinstance(item, Rejection)),
        questions=tuple(questions),
    )
