"""What the pages and Markdown have in common: the wording, and all that it calls."""

import re
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined
from jinja2.bccache import Bucket
from jinja2.runtime import Context

from savefold import __version__
from savefold.common.words import a_year, counted, listed, payback, period, spoken
from savefold_daemon.publish import answers, view

_PADDING = re.compile(r"^[ \t]*(?://.*\n|/\*.*\*/\n|\n)|^[ \t]+", re.MULTILINE)
_ONE_CLASS = re.compile(r'(?<=\w )class="([\w-]+)"(?=[ >])')


class _DirectCalls(Context):
    """Jinja asks each callee if it wants the context. None does, and asking slows a page by a fifth."""

    def call(
        self, callee: Any, /, *args: Any, _loop_vars: Any = None, _block_vars: Any = None, **named: Any
    ) -> Any:
        return callee(*args, **named)


class _BesideModules(FileSystemBytecodeCache):
    """Compiled templates are kept where Python keeps compiled modules, and on the same terms."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)


def source(name: str) -> str:
    """Without the indentation, comments and quotes that every page would repeat. Markdown needs them."""
    folder = {"md": "markdown", "jinja": "wording"}.get(name.rpartition(".")[2], "pages")
    text = (files(__package__) / "templates" / folder / name).read_text("utf-8")
    return text if folder == "markdown" else _ONE_CLASS.sub(r"class=\1", _PADDING.sub("", text))


def environment(parts: str, **options: Any) -> Environment:
    """`parts` is the template whose macros lay the wording out in this format."""
    templates = Environment(
        loader=FunctionLoader(source),
        bytecode_cache=_BesideModules(
            str(Path(__file__).with_name("__pycache__")), f"%s.{parts}-{__version__}-{jinja2.__version__}"
        ),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        auto_reload=False,
        optimized=False,  # It slows the first page, and these templates have no constants to fold.
        **options,
    )
    templates.context_class = _DirectCalls
    templates.filters.update(
        a_year=a_year, counted=counted, listed=listed, payback=payback, period=period, spoken=spoken
    )
    templates.globals.update(PARTS=parts, answers=answers, view=view, zip=zip)
    return templates
