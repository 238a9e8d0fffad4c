"""Recognises an export by its header, and says what its columns mean. `layouts.yaml` is the table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from savefold.baseline.billing.tags import ENVIRONMENT_KEYS
from savefold.common.errors import InputError
from savefold.common.packaged import packaged_yaml
from savefold.common.values import DateOrder
from savefold.tables.table import letter

DATES = ("start", "end", "billing_start", "billing_end")
FIGURES = ("billed", "effective", "quantity")
RESOURCE = ("account", "account_name", "resource", "resource_name")
TAGS = ("tags", "more_tags")
_NOT_OF_AN_ITEM = frozenset((*DATES, *FIGURES, *RESOURCE, *TAGS, "credits"))
_NO_LETTER = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    return _NO_LETTER.sub("", name[:200].casefold())


@dataclass(frozen=True)
class ExportLayout:
    name: str
    needs: Sequence[str]
    columns: Mapping[str, Sequence[str]]
    needs_one_of: Sequence[str] = ()
    fixed: Mapping[str, str] = field(default_factory=dict)
    implies: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict)
    amortised: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    called: Sequence[str] = ()
    tags: str = ""
    date_order: DateOrder | None = None

    def in_focus_words(self, stated: Mapping[str, str]) -> dict[str, str]:
        found = {**self.fixed, **{meaning: text for meaning, text in stated.items() if text}}
        for meaning, values in self.implies.items():
            for value, implied in values.items():
                if bare(value) == bare(stated.get(meaning, "")):
                    found |= implied
        return found


@cache
def layouts() -> Mapping[str, ExportLayout]:
    table = packaged_yaml(__package__, "layouts.yaml")
    return {name: ExportLayout(name, **keys) for name, keys in table.items()}


@lru_cache(maxsize=4096)
def known_provider(name: str) -> str:
    """The layout of the provider that goes by this name, if there is one."""
    words = set(_NO_LETTER.split(name[:200].casefold()))
    return next((each.name for each in layouts().values() if not words.isdisjoint(each.called)), "")


@dataclass(frozen=True)
class ExportHeader:
    layout: ExportLayout
    names: Sequence[str]
    places: Mapping[str, int]
    """Each meaning's column, for the meanings that the file has."""

    @property
    def item_places(self) -> dict[str, int]:
        """The columns that say what was bought, and on which terms."""
        return {meaning: at for meaning, at in self.places.items() if meaning not in _NOT_OF_AN_ITEM}

    @property
    def environment_places(self) -> list[int]:
        """The columns that each hold one tag which names the environment, the likeliest first."""
        keys = {
            bare(name[found.end() :]): at
            for at, name in enumerate(self.names)
            if self.layout.tags and (found := re.match(self.layout.tags, name, re.IGNORECASE))
        }
        return [keys[key] for key in ENVIRONMENT_KEYS if key in keys]

    def find(self, name: str) -> int | None:
        return next((at for at, own in enumerate(self.names) if bare(own) == bare(name)), None)

    def named(self, name: str) -> int:
        """The column that a person means: by its name, its meaning, its FOCUS name, its letter or number."""
        if (at := self.find(name)) is not None:
            return at
        for meaning, in_focus in layouts()["FOCUS"].columns.items():
            if meaning in self.places and bare(name) in (bare(meaning), bare(in_focus[0])):
                return self.places[meaning]
        for at in range(len(self.names)):
            if name.upper() in (letter(at), str(at + 1)):
                return at
        raise InputError(
            f"a `costs` concept names `{name}`, which is not a column here",
            f"The columns are: {', '.join(self.names[:80])}.",
        )


def export_header(names: Sequence[str]) -> ExportHeader | None:
    if not any("cost" in name.lower() for name in names):
        return None
    present = {bare(name): at for at, name in reversed(list(enumerate(names)))}
    for layout in layouts().values():
        places = {
            meaning: found[0]
            for meaning, known in layout.columns.items()
            if (found := [present[name] for name in map(bare, known) if name in present])
        }
        marked = not layout.needs_one_of or not present.keys().isdisjoint(map(bare, layout.needs_one_of))
        if marked and places.keys() >= set(layout.needs):
            return ExportHeader(layout, names, places)
    return None


def json_header(first: Mapping[str, object]) -> ExportHeader | None:
    """Of Google's export, by its first row. A row leaves out what it has no value for."""
    names: list[str] = []
    for name, value in first.items():
        names += [f"{name}.{inner}" for inner in value] if isinstance(value, dict) else [name]
    if not (found := export_header(names)) or found.layout.name != "Google":
        return None
    names += [known[0] for meaning, known in found.layout.columns.items() if meaning not in found.places]
    nested = {name.partition(".")[0] for name in names if "." in name}
    return export_header([name for name in dict.fromkeys(names) if name not in nested])
