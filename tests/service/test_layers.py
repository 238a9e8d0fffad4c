"""What import-linter cannot see: calls on values that are passed around."""

import re
from pathlib import Path

import savefold_daemon

PACKAGE = Path(savefold_daemon.__file__).parent


def places_with(pattern):
    """The top-level modules and packages whose source matches."""
    files = (file for file in PACKAGE.rglob("*.py") if re.search(pattern, file.read_text()))
    return {file.relative_to(PACKAGE).parts[0] for file in files}


def test_only_the_ledger_speaks_sql():
    assert places_with(r"\.(execute|executemany|executescript|cursor)\(") == {"ledger"}


def test_only_the_clock_asks_the_machine_for_the_time():
    assert places_with(r"\b(time\.(time|monotonic)(_ns)?|datetime\.now|date\.today)\(") == {"clock.py"}
