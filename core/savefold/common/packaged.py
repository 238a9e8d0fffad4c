"""The word lists and phrases that ship beside the code."""

from functools import cache
from importlib.resources import files
from typing import Any

from savefold.common.documents import load_yaml


@cache
def packaged_yaml(package: str, name: str) -> Any:
    return load_yaml(files(package).joinpath(name).read_text(encoding="utf-8"))
