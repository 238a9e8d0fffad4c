"""What the model is told. Each prompt is a file in this folder."""

import json
from functools import cache
from importlib.resources import files

from savefold.common.packaged import packaged_yaml


@cache
def prompt(name: str) -> str:
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def phrase(name: str) -> str:
    return str(packaged_yaml(__name__, "phrases.yaml")[name])


def as_data(value: object) -> str:
    """People's text travels inside JSON strings, which it cannot break out of."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
