"""YAML and JSON as people write them, read so that nothing changes meaning on the way."""

import json
import re
from collections.abc import Callable
from typing import Any

import yaml

from savefold.common.errors import InputError

MAX_DEPTH = 32
MAX_CHARACTERS = 2_000_000

_CURLY_DELIMITER = re.compile(r"[{:,]\s*[“”„«»‘’]|[“”«»‘’]\s*[:,}]")


def load_yaml(text: str, file: str = "", first_line: int = 1) -> Any:
    """Every scalar stays text (`03.10`, `NO`), for pydantic to type. A key left blank is left out."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"it holds over {MAX_CHARACTERS:,} characters of YAML", "Split it.", file=file)
    try:
        _check_structure(text)
        return _without_blanks(yaml.load(text, Loader=_Loader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise InputError(
            f"the YAML cannot be read: {error.problem}",
            "Check the indentation, and put quotes around text that holds `:` or `#`.",
            file=file,
            place=f"line {mark.line + first_line}" if mark else "",
        ) from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError("it holds a control character", "Remove it.", file=file) from None


def _refuse(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check_structure(text: str) -> None:
    """Runs before loading, because the C loader recurses and aliases multiply."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise _refuse("aliases (`*name`) are not allowed, so write the value out", event.start_mark)
        if depth > MAX_DEPTH:
            raise _refuse(f"it is nested deeper than {MAX_DEPTH} levels", event.start_mark)


def _with_whole_figures(entries: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """YAML reads `{low: 1,200}` as `low: 1` and a blank key `200`, which would be left out."""
    whole: list[tuple[Any, Any]] = []
    for key, value in entries:
        before = whole[-1][1] if whole else None
        if (
            isinstance(before, yaml.ScalarNode)
            and isinstance(key, yaml.ScalarNode)
            and before.value[-1:].isdigit()
            and key.value[:1].isdigit()
            and key.start_mark.index == before.end_mark.index + 1
            and value.start_mark.index == value.end_mark.index
        ):
            before.value, before.end_mark = f"{before.value},{key.value}", key.end_mark
        else:
            whole.append((key, value))
    return whole


class _Loader(yaml.CBaseLoader):
    def construct_scalar(self, node: Any) -> Any:
        blank = not node.style and node.value in ("", "~", "null")
        return None if blank else super().construct_scalar(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        if node.flow_style:
            node.value = _with_whole_figures(node.value)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _refuse(f"the key `{key.value}` stands twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _without_blanks(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_blanks(item) for item in value if item is not None]
    return value


def dump_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=100)


def load_json(text: str, file: str = "", parse_float: Callable[[str], object] = float) -> Any:
    """Refuses a repeated key, which would let a later `approved` hide a `rejected`."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if (name := key.strip().lower()) in found:
                raise InputError(f"the key `{name}` is repeated: it stands twice", "Keep one.", file=file)
            found[name] = value
        return found

    try:
        return json.loads(text, object_pairs_hook=unique, parse_float=parse_float, strict=False)
    except json.JSONDecodeError as error:
        cause, cure = f"it is not valid JSON ({error.msg.lower()})", "Correct it and save the file again."
        if text.startswith("{\\rtf"):
            cause, cure = "it is rich text (RTF), not JSON", "In TextEdit, choose Format > Make Plain Text."
        elif _CURLY_DELIMITER.search(text):
            cause = "it has curly quotes, which JSON does not allow"
            cure = 'Retype them as straight ones (").'
        raise InputError(cause, cure, file=file, place=f"line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or a number is too long", file=file) from None
