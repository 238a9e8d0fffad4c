"""Rules for the tests and benchmarks themselves."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [("tests", "benchmarks"), ("benchmarks", "tests"), ("harness", "tests|benchmarks")],
)
def test_tests_and_benchmarks_share_code_only_through_the_harness(folder, forbidden):
    imports = re.compile(rf"^\s*(from|import) ({forbidden})\b", re.MULTILINE)
    files = list((CHECKOUT / folder).rglob("*.py"))
    assert files
    assert [file for file in files if imports.search(file.read_text())] == []
