"""What the pages and Markdown have in common: the wording, and all that it calls."""

import re
from contextlib import suppress
from importlib.resources import files
from typing import Any

import jinja2
from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined
from jinja2.bccache import Bucket
from jinja2.runtime import Context

from savefold.common.words import a_year, counted, listed, payback, period, spoken
from savefold_daemon.installed import code_digest
from savefold_daemon.publish import answers, view

_PADDING = re.compile(r"^[ \t]*(?://.*\n|/\*.*\*/\n|\n)|^[ \t]+", re.MULTILINE)
_ONE_CLASS = re.compile(r'(?<=\w )class="([\w-]+)"(?=[ >])')


class _DirectCalls(Context):
    """Jinja asks each callee if it wants the context. None does, and asking slows a page by a fifth."""

    def call(
        self, callee: Any, /, *args: Any, _loop_vars: Any = None, _block_vars: Any = None, **named: Any
    ) -> Any:
        return callee(*args, **named)


class _CompiledTemplates(BytecodeCache):
    """Compiling takes a third of a small run. An installation is seldom writable, so this uses Jinja's own
    folder for each account, and has it checked at every use, since temporary folders are swept.
    """

    def __init__(self, parts: str) -> None:
        self._parts = parts

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """Two installations must not keep replacing each other's files."""
        return super().get_cache_key(f"{self._parts} {name}", __file__)

    def get_source_checksum(self, source: str) -> str:
        """Options, such as escaping, are compiled in."""
        return super().get_source_checksum(f"{code_digest()} {jinja2.__version__} {source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError):
            FileSystemBytecodeCache().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, RuntimeError):
            FileSystemBytecodeCache().dump_bytecode(bucket)


def source(name: str) -> str:
    """Without the indentation, comments and quotes that every page would repeat. Markdown needs them."""
    folder = {"md": "markdown", "jinja": "wording"}.get(name.rpartition(".")[2], "pages")
    text = (files(__package__) / "templates" / folder / name).read_text("utf-8")
    return text if folder == "markdown" else _ONE_CLASS.sub(r"class=\1", _PADDING.sub("", text))


def environment(parts: str, **options: Any) -> Environment:
    """`parts` is the template whose macros lay the wording out in this format."""
    templates = Environment(
        loader=FunctionLoader(source),
        bytecode_cache=_CompiledTemplates(parts),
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
