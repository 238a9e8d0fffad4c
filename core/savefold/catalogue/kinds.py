"""The catalogue: kinds of saving, as data."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError

from savefold.baseline.lines import Line
from savefold.bundle.data import Project, fact_name
from savefold.bundle.read import Bundle
from savefold.catalogue.facts import named, stated_facts
from savefold.catalogue.schema import CatalogueFile, Fact, Kind, Rule, require, resolve
from savefold.catalogue.triggers import LineGroup, Matcher
from savefold.common.documents import load_yaml
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import decode, plain

FOLDER = "shared/catalogue/"
UNTOUCHABLE = "untouchable"
"""The group of lines that no formula reduces: safety, contingency, tax, grants."""

_KIND_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


@dataclass(frozen=True)
class Catalogue:
    kinds: Mapping[str, Rule] = field(default_factory=dict)
    groups: Mapping[str, LineGroup] = field(default_factory=dict)
    matcher: Matcher = field(default_factory=lambda: Matcher({}))

    @cached_property
    def fact_names(self) -> frozenset[str]:
        return frozenset(name for rule in self.kinds.values() for name in rule.facts)

    def line_facts(self, project: Project) -> frozenset[str]:
        """Those of a project's facts that name lines, as it spells them."""
        naming = {
            name for rule in self.kinds.values() for name, fact in rule.facts.items() if fact.names_lines
        }
        return frozenset(name for name in project.facts if fact_name(name) in naming)

    def lines_of(self, group: str, found: Mapping[str, list[Line]]) -> list[Line]:
        """`found` is what the matcher made of a project's lines."""
        return found.get(group) or found.get(self.groups[group].otherwise or group, [])

    def matching(self, bundle: Bundle, lines: Iterable[Line]) -> dict[str, list[Line]]:
        """The kinds with a formula that are valid for this project, and the lines that each could reduce."""
        found, stated, muted = self.matcher.sort(lines), stated_facts(bundle.project), bundle.project.muted
        matches = {
            name: [
                line
                for group in rule.kind.reduces
                for line in self.lines_of(group, found)
                if rule.kind.per in (None, line.per) and UNTOUCHABLE not in self.matcher.groups_of(line)
            ]
            for name, rule in self.kinds.items()
            if name not in muted and rule.kind.suits(bundle.project.stage)
            if rule.awake(stated) and all(self.lines_of(group, found) for group in rule.groups)
        }
        return {name: lines for name, lines in matches.items() if lines}

    def limit(self, bundle: Bundle, kind: str, line: Line, lever: str) -> float | None:
        """The kind's own limit, if its trigger matches this line. Naming a kind raises no other's."""
        rule = self.kinds.get(plain(kind))
        if rule is None or lever != rule.kind.lever or not rule.kind.suits(bundle.project.stage):
            return None
        groups = self.matcher.groups_of(line)
        reduced = {name for group in rule.kind.reduces for name in (group, self.groups[group].otherwise)}
        if UNTOUCHABLE in groups or groups.isdisjoint(reduced) or rule.kind.per not in (None, line.per):
            return None
        if not rule.awake(stated := stated_facts(bundle.project)):
            return None
        for names in (stated.get(name, ()) for name, fact in rule.facts.items() if fact.names_lines):
            listed = (names,) if isinstance(names, str) else names
            if line.id not in listed and not any(named(name, [line]) for name in listed):
                return None
        return rule.kind.limit


def load_catalogue(built_in: Mapping[str, bytes], *own: Mapping[str, bytes]) -> Catalogue:
    """Each layer holds YAML files by name. A later layer wins, by file name and by the name of an entry."""
    files = _winning_files([built_in, *own])
    groups, facts, kinds = (_entries(files, section) for section in ("lines", "facts", "kinds"))
    line_groups, shared, rules = {}, {}, {}
    for name, (file, data) in groups.items():
        with _about(file, f"lines `{name}`"):
            line_groups[name] = group = typed(LineGroup, data)
            others = (*group.within, *group.outside, *filter(None, [group.otherwise]))
            require(others, groups, name, "Declare that group under `lines`.")
            _check_names([name])
    for name, (file, data) in facts.items():
        with _about(file, f"fact `{name}`"):
            shared[name] = typed(Fact, data)
            _check_names([name])
    for name, (file, data) in kinds.items():
        with _about(file, f"kind `{name}`"):
            if not _KIND_NAME.fullmatch(name):
                raise InputError("a kind's name is small letters and digits, joined by hyphens", "Rename it.")
            kind = typed(Kind, data)
            _check_names([*kind.facts, *kind.steps])
            rules[name] = resolve(name, file, kind, shared, line_groups)
    for _, file, content in files:
        with _about(file):
            require(content.without, kinds, "without", "Name a kind of the catalogue.")
        rules = {name: rule for name, rule in rules.items() if name not in content.without}
    try:
        return Catalogue(rules, line_groups, Matcher(line_groups))
    except CycleError as error:
        circle = error.args[1]
        cause = f"groups of lines rest on each other: {' > '.join(circle)}"
        raise InputError(cause, "Remove one `within` or `outside`.", file=groups[circle[0]][0]) from None


def _winning_files(layers: Sequence[Mapping[str, bytes]]) -> list[tuple[int, str, CatalogueFile]]:
    latest = {
        FOLDER + name.rpartition("catalogue/")[2]: (depth, data)
        for depth, layer in enumerate(layers)
        for name, data in layer.items()
        if name.lower().endswith((".yaml", ".yml"))
    }
    files = []
    for depth, file, data in sorted((depth, file, data) for file, (depth, data) in latest.items()):
        text = decode(data, file) if depth else data.decode()  # The built-in files are known to be UTF-8.
        files.append((depth, file, typed(CatalogueFile, load_yaml(text, file) or {}, file)))
    return files


def _entries(files: Sequence[tuple[int, str, CatalogueFile]], section: str) -> dict[str, tuple[str, object]]:
    entries: dict[str, tuple[str, object]] = {}
    depths: dict[str, int] = {}
    for depth, file, content in files:
        for name, data in getattr(content, section).items():
            if depths.get(name) == depth:
                cause = f"`{name}` stands under `{section}` in {entries[name][0]} as well"
                raise InputError(cause, "Keep one, or rename one.", file=file)
            entries[name], depths[name] = (file, data), depth
    return entries


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"`{name}` cannot stand in a formula", "Use a-z and digits, joined by underscores."
            )


@contextmanager
def _about(file: str, place: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.cure, file=file, place=place) from None
