"""The options and the output that all commands share."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from rich.console import Console

Root = Annotated[Path, Parameter(name="--root", help="The workspace.")]
Json = Annotated[
    bool, Parameter(name="--json", negative="", help="Print one JSON document and nothing else.")
]
HERE = Path()

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def console() -> "Console":
    from rich.console import Console

    screen = Console(markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 160
    return screen


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A header that starts with `>` is aligned to the right."""
    from rich import box
    from rich.table import Table

    table = Table(title=printable(title) or None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        right = header.startswith(">")
        table.add_column(
            header.lstrip(">"), justify="right" if right else "left", overflow="fold", no_wrap=right
        )
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    console().print(table)
