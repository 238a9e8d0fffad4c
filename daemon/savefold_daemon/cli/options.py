"""The options and the output that all commands share."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError, nearest
from savefold_daemon.workspace import Workspace

Root = Annotated[Path, Parameter(name="--root", help="The workspace.")]
Json = Annotated[
    bool, Parameter(name="--json", negative="", help="Print one JSON document and nothing else.")
]
HERE = Path()

_WIDEST = 70
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def project_name(typed: str) -> str:
    """A shell completes a project's name to `bundles/name/`."""
    return typed.rstrip("/").removeprefix("bundles/")


def project_folder(workspace: Workspace, typed: str) -> str:
    """The folder that a name means. An archived project also answers to its name alone."""
    from savefold_daemon.fs.bundles import list_projects

    name, known = project_name(typed), list_projects(workspace.bundles).folders
    if found := [folder for folder in known if name in (folder, folder.rpartition("/")[2])]:
        return min(found, key=len)
    meant = nearest(name, known, 0.6)
    raise InputError(f"there is no project `{name}` in bundles/", f"Did you mean `{meant}`?" if meant else "")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A header that starts with `>` is aligned to the right. Off a terminal, each row is one plain line."""
    cells = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    names, right = [printable(h.lstrip(">")) for h in headers], [h.startswith(">") for h in headers]
    if sys.stdout.isatty():
        _print_rich(names, right, cells, printable(title))
        return
    lines = [names, *([" ".join(cell.split()) for cell in row] for row in cells)]
    widths = [min(max(map(len, column)), _WIDEST) for column in zip_longest(*lines, fillvalue="")]
    pads = [str.rjust if flush else str.ljust for flush in right]
    table = (
        "  ".join(pad(c, w) for c, pad, w in zip(row, pads, widths, strict=False)).rstrip() for row in lines
    )
    say("\n".join(["", *([title] if title else []), *table, ""]))


def _print_rich(names: list[str], right: list[bool], cells: list[list[str]], title: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title or None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for name, flush in zip(names, right, strict=True):
        table.add_column(name, justify="right" if flush else "left", overflow="fold", no_wrap=flush)
    for row in cells:
        table.add_row(*row)
    Console(markup=False, highlight=False, emoji=False).print(table)
