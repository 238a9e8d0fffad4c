"""The prompts, the tools' descriptions and the answers' schemas. Each is a file in this folder."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from savefold.common.packaged import packaged_yaml


@cache
def _read(file: str) -> str:
    return files(__name__).joinpath(file).read_text(encoding="utf-8")


def prompt(name: str) -> str:
    return _read(f"{name}.md").strip()


def schema(name: str) -> Any:
    return json.loads(_read("schemas.json"))[name]


def phrase(name: str) -> str:
    return str(packaged_yaml(__name__, "phrases.yaml")[name])


def as_data(value: object) -> str:
    """People's text travels inside JSON strings, which it cannot break out of."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
