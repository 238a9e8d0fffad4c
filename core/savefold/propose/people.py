"""People's own measures: concepts of `type: measure`."""

from savefold.bundle.concept import Concept
from savefold.bundle.read import Bundle, own_keys
from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.propose.offers import Offers
from savefold.validate.measure import Candidate, Measure
from savefold.validate.result import Rejection
from savefold.validate.validator import shape


def measure_in(concept: Concept) -> Candidate | Rejection:
    """Raises `InputError` on a key that looks misspelt."""
    return shape({"title": concept.title, **own_keys(concept, Measure.model_fields)}, "person", concept.id)


def propose_by_people(bundle: Bundle) -> Offers:
    found, questions = [], []
    for concept in bundle.concepts.values():
        if concept.type == "measure" and not concept.deprecated:
            try:
                found.append(measure_in(concept))
            except InputError as error:
                questions.append(Question.about(error))
    candidates = [item for item in found if isinstance(item, Candidate)]
    # A copy's name is the original's with something added, so the shortest name stands.
    first = {item.measure: item for item in sorted(candidates, key=lambda item: len(item.source))[::-1]}
    return Offers(
        candidates=tuple(item for item in candidates if first[item.measure] is item),
        notices=tuple(
            Notice(
                message=f"{item.source}.md is the same measure as {original.source}.md, so it counts once.",
                file=f"{item.source}.md",
            )
            for item in candidates
            if (original := first[item.measure]) is not item
        ),
        rejections=tuple(item for item in found if isinstance(item, Rejection)),
        questions=tuple(questions),
    )
