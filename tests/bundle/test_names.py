"""Names that may mean the same thing: patterns in confidential notes, and the spellings of a fact."""

import pytest

from harness.office import note
from savefold.bundle.read import confidential_files, read_bundle

FILES = ("costs.csv", "a/Secret/pay.csv", "a/secret/b/rent.csv", "a/secret/bid.txt", "bid.html", "spec.txt")
SECRET = {"a/Secret/pay.csv", "a/secret/b/rent.csv"}


@pytest.mark.parametrize(
    ("type", "pattern", "hidden"),
    [
        ("costs", "a/secret/*.csv", SECRET),
        ("costs", "secret\\*.CSV", SECRET),
        ("costs", "../a/secret/**/*.csv", SECRET),
        ("costs", "secrte/*.csv", {*SECRET, "costs.csv"}),
        ("costs", "secret/*.cvs", set(FILES)),
        ("document", "secret/*.csv", SECRET),
        ("document", "secret/*.txt", {"a/secret/bid.txt", "bid.html"}),
    ],
)
def test_a_confidential_pattern_hides_what_it_matches_and_more_only_on_doubt(type, pattern, hidden):
    files = {file: file.encode() for file in FILES}
    files["notes/mark.md"] = note(type, file=pattern, confidential=True).encode()
    assert set(confidential_files(read_bundle("p", files))) == {"notes/mark.md", *hidden}


def test_two_spellings_of_a_fact_must_agree_also_in_one_note():
    facts = {"Rap share": "10%", "rap_share": "20%", "rapshare": "30%"}
    bundle = read_bundle("p", {"project.md": note("project", facts=facts).encode()})
    assert [question.message for question in bundle.questions] == [
        "Two lines of project.md differ on the fact `Rap share`. Keep one."
    ]
