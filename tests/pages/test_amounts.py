"""The page, a verdict file and `savefold verdict` read an amount by the same rules."""

import json

import pytest

from harness.office import HEADER, Office, command, measure, note
from harness.sitting import draft, save, text
from savefold.common.errors import InputError
from savefold.decide.amount import SCALES
from savefold.decide.verdict import check_currency, read_verdict, read_verdicts
from savefold.tables.currencies import signs_of

EITHER, UNREADABLE, BESIDE, DECIMALS = "or a decimal mark", "not one amount", "beside the number", "decimals"
AMOUNTS = {
    **dict.fromkeys(("1.200,50", "1 200,50", "1,200.50", "1200,5", "1\u202f200.5", "1’200.50"), 1200.5),
    **dict.fromkeys(("1.200.000", "1,200,000", "12,00,000", "1.2M", "1,2 m", "1,2 MNOK"), 1_200_000),
    **dict.fromkeys(("1,2 mill", "1,2 mill. kr", "kr 1,2 millioner", "1,2 Mio", "1,2 Mio. NOK"), 1_200_000),
    **dict.fromkeys(
        ("120k", "120 K", "NOK 120k", "120 kkr", "kr. 120 000", "120.000,-", "120 Tsd."), 120_000
    ),
    **dict.fromkeys(("120kr", "120 kroner", " 0120 ", "0.120k"), 120),
    **dict.fromkeys(("-1,20", "−kr 1.2", "kr -1.2"), -1.2),
    **{f"3 {word}": 3 * 10**zeros for zeros, words in SCALES.items() for word in words},
    "0": 0,
    "1.1k": 1100,
    **dict.fromkeys(("1.200", "1,200", "1.200M", "1,200 mill"), EITHER),
    "277,350 kr": f"{EITHER}; write 277350,",
    **dict.fromkeys(("much", "1.200.50", "12 00", "1,2,3", "1e5", "100-200", "1.200 000"), UNREADABLE),
    **dict.fromkeys(("120 EUR", "$120", "12%", "120kk", ".5", "5-", "--5", "(5)"), BESIDE),
    **dict.fromkeys(("1 billion", "1,2 mil", "1,2 Mio €", "mill 1,2"), BESIDE),
    **dict.fromkeys(("1200.500", "1.200,000", "0.125"), DECIMALS),
}
"""What is typed in a project in NOK, and its amount or the cause of its error, for page and daemon alike."""


@pytest.fixture(scope="module")
def dear(tmp_path_factory):
    """A project in NOK, whose ceiling of 2,773,500.60 would be rounded up. Nothing is decided in it."""
    office = Office(tmp_path_factory.mktemp("dear"))
    costs = HEADER + "05.2,Stone,1,m3,9245002,9245002\n"
    office.project(costs=costs, project=note("project", currency="NOK"), less=measure())
    office.run()
    return office


@pytest.mark.parametrize(("typed", "meant"), AMOUNTS.items())
def test_the_daemon_reads_a_quoted_saving(typed, meant):
    def read():
        said = {"proposal": "p", "decision": "realised", "expert": "lead", "saving": typed}
        [entry] = read_verdicts(json.dumps(said).encode())
        check_currency(entry.quoted_saving, "NOK")
        return entry.verdict.saving

    if isinstance(meant, str):
        with pytest.raises(InputError, match=meant):
            read()
    else:
        assert read() == meant


def test_an_unquoted_saving_that_only_a_person_would_write_is_not_taken_for_a_fraction():
    said = b'{"proposal": "p", "decision": "approved", "expert": "lead", "saving": %b}'
    assert read_verdict(said % b"461.725").saving == 461.725
    with pytest.raises(InputError, match=EITHER):
        read_verdict(said % b"12.500")


def test_the_command_reads_a_saving_and_says_how(dear):
    def give(saving):
        return command("verdict", dear.proposal()["id"], "approved", "--saving", saving, "--root", dear.root)

    for typed, cause in (("1.200", EITHER), ("120 EUR", "Give it in NOK")):
        code, printed = give(typed)
        assert (code != 0, cause in " ".join(printed.split())) == (True, True)
    assert "read as -1,200.5" in give("-1.200,50")[1]
    [file] = (dear.root / "inbox").glob("*.json")
    assert json.loads(file.read_text())["saving"] == -1200.5


def test_the_page_reads_amounts_as_the_daemon_does(dear, visit):
    read = "([all, signs]) => all.map((typed) => readAmount(typed, signs))"
    found = visit(dear.root / "outbox/road/packet.html").evaluate(
        read, [list(AMOUNTS), list(signs_of("NOK"))]
    )
    for (typed, meant), got in zip(AMOUNTS.items(), found, strict=True):
        assert meant in got["cause"] if isinstance(meant, str) else got == {"amount": meant}, typed


@pytest.mark.parametrize("locale", ["en-US", "nb-NO", "de-DE"])
def test_an_amount_typed_key_by_key_is_shown_back_and_saved_in_any_language(dear, visit, tmp_path, locale):
    page = visit(dear.root / "outbox/road/packet.html", locale=locale)
    form = draft(page, "approved")
    field = form.locator("[name=saving]")

    def shown_after(keys):
        field.select_text()
        page.keyboard.type(keys)
        return text(form)

    assert EITHER in shown_after("1.200")
    assert "above the limit" in shown_after("2773501")
    assert "Read as 2 773 500 NOK" in shown_after(text(form.get_by_text("up to")).partition("up to ")[2])
    for keys in ("1.200.000", "1.2M", "1,2 Mio"):
        assert "Read as 1 200 000 NOK" in shown_after(keys)
    assert "Read as 120 000 NOK" in shown_after("120k")
    for keys in ("1 200,50", "1.200,50"):
        assert "Read as 1 200,50 NOK" in shown_after(keys)
    field.hover()
    page.mouse.wheel(0, 120)
    assert "Approve at 1 200,50 NOK" in text(page.locator("#sitting"))
    assert json.loads(save(page, tmp_path).read_text())[0]["saving"] == 1200.5
