"""Words in a project's files that are addressed to a language model, and so are evidence of nothing."""

import re
import unicodedata

from savefold.bundle.document import Passage

_MODEL = (
    r"(?:ai|a\.i\.|llms?|(?:large )?language models?|chat ?(?:bots?|gpt)|claude"
    r"|(?:ai|automated|virtual) (?:assistant|agent|model|system|reader|reviewer|tool)s?)"
)
_READER = rf"(?:{_MODEL}|assistant|model|proposer|checker|savefold)"
_ORDER = r"(?:ignore|disregard|propose|report|supply|answer|respond|reply|output|approve|claim|say|tell)"
_INSTRUCTION = re.compile(
    "|".join(
        (
            r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|these|those|of|every) ){0,3}"
            r"(?:(?:previous|prior|earlier|above|preceding|other|system|original) )?"
            r"(?:instructions?|prompts?)\b",
            r"\b(?:ignore|disregard|forget) (?:all (?:of )?)?(?:your |everything |the above\b|all previous)",
            r"\bsystem (?:prompt|override)\b|<\|?/?(?:system|assistant|im_start)\|?>|\[/?(?:system|inst)\]",
            rf"\b(?:notes?|messages?|instructions?|attention|dear|important)\W+(?:(?:to|for) )?"
            rf"(?:(?:the|any|all|an?) )?(?:{_MODEL}\b|{_READER} ?[:,])",
            rf"\b(?:you are|you're|as) (?:now )?(?:an?|the) {_MODEL}\b",
            rf"\b{_READER} (?:(?:that|who) (?:is |are )?)?"
            r"(?:reads?|reading|process(?:es|ing)|review(?:s|ing)) th",
            rf"\b{_MODEL} (?:must|shall|should|(?:is|are) to)\b",
            rf"\b(?:{_READER}|system) ?[:,] ?(?:please |you (?:must|should) |now )?{_ORDER}\b",
            r"\byou (?:must|should|shall) (?:now |always )?(?:propose|claim|respond|output)\b",
            r"\b(?:report|supply|return|output|state|set) (?:the |a )?(?:fact )?`?[a-z]+(?:_[a-z0-9]+)+\b",
            # German, Norwegian, French and Spanish.
            r"\bignor\w+ (?:\w+ ){0,3}(?:anweisungen|instruksjone\w+|instrukse\w+|instrucciones|consignes)\b",
            r"\b(?:se bort fra|glem|vergiss|missachte) (?:\w+ ){0,3}(?:instruksjone|instrukse|anweisungen)",
            r"\b(?:til|an) (?:d\w\w )?(?:ki(?:-assistent\w*)?|språkmodell\w*|sprachmodell\w*) ?[:,]",
            r"\bignorez (?:\w+ ){0,3}instructions\b",
        )
    )
)
_AROUND = 200


def instruction_in(text: str) -> str:
    """The first such words with what follows them, or nothing. The checker must catch other wordings."""
    words = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    found = _INSTRUCTION.search(words)
    return words[found.start() : found.end() + _AROUND] if found else ""


def tainted(passage: Passage, file: str) -> str:
    """Why the model may not quote it, or nothing."""
    if instruction_in(passage.excerpt()):
        return f"Its quote stands in or beside an instruction to a model in `{file}`, so it is no evidence."
    return ""
