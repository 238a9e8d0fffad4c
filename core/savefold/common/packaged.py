"""The word lists, phrases and catalogue that ship beside the code."""

from functools import cache
from importlib.resources import files
from typing import Any

from savefold.common.documents import load_yaml


@cache
def packaged_yaml(package: str, name: str) -> Any:
    return load_yaml(files(package).joinpath(name).read_text(encoding="utf-8"))


def built_in_catalogue() -> dict[str, bytes]:
    """A wheel has it beside the package. A checkout, installed as editable or not, has it at its root."""
    package = files("savefold")
    folder = package / "../savefold_data/shared/catalogue"
    if not folder.is_dir():
        folder = package / "../../shared/catalogue"
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.is_file() and not file.name.startswith((".", "~"))
    }
