"""One Markdown file of the Open Knowledge Format."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from savefold.common.documents import load_yaml
from savefold.common.errors import InputError

NO = ("", "false", "no", "off", "0")

_OPENING = re.compile(r"\s*---+[ \t]*\n(?:[ \t]*(?:#.*)?\n)*[ \t{\"']*[\w-]+[\"']?[ \t]*:")
_HEADING = re.compile(r"^#+\s+(.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Concept:
    """A note. Markdown without a type is a concept too, with an empty `type`."""

    file: str
    meta: Mapping[str, Any]
    body: str
    text: str
    """The whole file, which is what a quote is checked against."""

    @property
    def id(self) -> str:
        return self.file[: -len(".md")]

    @property
    def type(self) -> str:
        return re.sub(r"[\s-]+", "_", self._word("type"))

    @property
    def title(self) -> str:
        heading = _HEADING.search(self.body)
        return str(self.meta.get("title") or (heading[1].strip() if heading else posixpath.basename(self.id)))

    @property
    def description(self) -> str:
        return str(self.meta.get("description", ""))

    @property
    def deprecated(self) -> bool:
        return self._word("status") == "deprecated"

    @property
    def confidential(self) -> bool:
        """Anything but a plain no counts as yes."""
        return self._word("confidential") not in NO

    @property
    def stale_from(self) -> date:
        """An unreadable date is never fresh."""
        if "stale_after" not in self.meta:
            return date.max
        try:
            return date.fromisoformat(self._word("stale_after")[:10])
        except ValueError:
            return date.min

    def stale(self, today: date) -> bool:
        return today >= self.stale_from

    def _word(self, key: str) -> str:
        return str(self.meta.get(key, "")).strip().lower()


class _TextYaml(YAMLHandler):  # type: ignore[misc]
    def load(self, fm: str, **kwargs: object) -> Any:
        return load_yaml(fm)


def parse_concept(file: str, text: str) -> Concept:
    text = re.sub(r"\r\n?", "\n", text)
    try:
        meta, body = frontmatter.parse(text, handler=_TextYaml()) if _OPENING.match(text) else ({}, text)
    except InputError as error:
        raise error.within(file) from None
    if _OPENING.match(text) and body.startswith("---") and not meta:
        raise InputError("the frontmatter is never closed", "End it with a line of `---`.", file=file)
    return Concept(file, {key.strip().lower(): value for key, value in meta.items()}, body, text)
