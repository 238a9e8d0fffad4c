"""An admin's own kinds, and the mistakes that can be made in them."""

import re

import pytest

from savefold.catalogue.kinds import load_catalogue
from savefold.common.errors import InputError
from tests.catalogue.projects import BUILT_IN, ROOT, built_in, line, run

MANUAL = (ROOT / "docs/catalogue.md").read_text(encoding="utf-8")
OWN = re.search(r"```yaml\n(# shared/catalogue/.*?)```", MANUAL, re.DOTALL)[1]
FORMULA = "empty_share * cleaning_dropped"


def load(text, name="ours.yaml"):
    return load_catalogue(BUILT_IN, {name: text.encode()})


def clean(catalogue, facts="empty_share: 20%"):
    return run([line("Renhold"), line("Window cleaning")], facts, recurs="yearly", catalogue=catalogue)


def test_the_manuals_example_adds_a_kind():
    proposal = clean(load(OWN)).proposal("clean-used-floors")
    assert (proposal.lines, proposal.likely_saving) == (("L1",), 16_000)
    assert proposal.source == "shared/catalogue/ours.yaml"


def test_the_manual_lists_every_kind_beside_its_file():
    for name, rule in built_in().kinds.items():
        (row,) = (row for row in MANUAL.splitlines() if row.startswith("| ") and f"`{name}`" in row)
        assert row.startswith(f"| `{rule.file.rpartition('/')[2]}` |"), name


def test_a_later_layer_wins_by_kind_and_by_file():
    assert load(OWN.replace("clean-used-floors", "gp2-to-gp3")).kinds["gp2-to-gp3"].file.endswith("ours.yaml")
    replaced = load(OWN, "cloud.yaml").kinds
    assert "gp2-to-gp3" not in replaced and {"clean-used-floors", "led-lighting"} <= set(replaced)


@pytest.mark.parametrize("name", sorted(set(BUILT_IN) - {"common.yaml"}))
def test_any_field_can_be_emptied_without_breaking_the_others(name):
    assert 0 < len(load("# none", name).kinds) < len(built_in().kinds)


def test_a_kind_can_be_switched_off():
    assert set(built_in().kinds) - set(load("without: heat-pump").kinds) == {"heat-pump"}


def test_one_kind_in_two_files_of_a_layer_is_refused():
    with pytest.raises(InputError, match=r"b\.yaml.*a\.yaml as well"):
        load_catalogue(BUILT_IN, {"a.yaml": OWN.encode(), "b.yaml": OWN.encode()})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (FORMULA, "empty_shar * cleaning_dropped", "Did you mean `empty_share`?"),
        (FORMULA, f"{FORMULA} * cleaning.weight", "`cleaning.weight`, which is not known"),
        (FORMULA, f"{FORMULA} * (1", "check its brackets"),
        (FORMULA, "empty_share", "no formula reads the fact `cleaning_dropped`"),
        (FORMULA, "open('x')", "not allowed"),
        (FORMULA, "empty_share.real.imag", "not allowed"),
        (FORMULA, "9 * 'text'", "not allowed"),
        (FORMULA, "1 << 99999", "not allowed"),
        (FORMULA, "min(empty_share)", "two numbers or more"),
        (FORMULA, "1 + " * 200 + "1", "over 400 characters"),
        (FORMULA, "-" * 399 + "1", "over 150 terms"),
        ("limit: 0.5", "limit: 5", "`limit`: should be less than or equal to 1"),
        ("limit: 0.5", "limt: 0.5", "did you mean `limit`?"),
        ("low: 0.5", "low: 0.9", "rising order"),
        (", of: saving", "", "any currency"),
        ("      cleaning: empty", "      cleening: empty", "Did you mean `cleaning`?"),
    ],
)
def test_a_mistake_names_the_file_the_kind_and_the_cause(old, new, cause):
    assert old in OWN
    with pytest.raises(InputError) as caught:
        load(OWN.replace(old, new))
    assert str(caught.value).startswith("shared/catalogue/ours.yaml, kind `clean-used-floors`: ")
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind: {}", "did you mean `kinds`?"),
        ("- a list", "keys and values"),
        ("without: heat-pumps", "Did you mean `heat-pump`?"),
        ("lines: {a: {within: b}, b: {outside: a}}", "rest on each other"),
        ("lines: {a: {within: asfalt}}", "`asfalt`, which is not known"),
        ("lines: {a: {words: as*t}}", "inside a word"),
        ("facts: {fee: {type: money, means: a fee, start: 500}}", "needs its `currency`"),
    ],
)
def test_a_mistake_outside_a_kind_is_named_too(text, cause):
    with pytest.raises(InputError, match=r"^shared/catalogue/ours\.yaml") as caught:
        load(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        ("/ (cleaning.count - 1)", "divides by zero"),
        ("* 9 ** 9 ** 9", "no usable value"),
        ("* (-1) ** 0.5", "no usable value"),
    ],
)
def test_a_formula_that_fails_on_one_project_gives_a_notice(factor, cause):
    result = clean(load(OWN.replace(FORMULA, f"{FORMULA} {factor}")))
    assert "ours.yaml: the kind `clean-used-floors` was skipped" in result.notices and cause in result.notices
    assert not result.offers.candidates
