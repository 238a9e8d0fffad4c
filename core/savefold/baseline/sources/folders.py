"""A `costs` concept follows a folder that it names to the folder's new name."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from savefold.baseline.billing.summary import SUMMARY, Wanted, source_digest
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.names import folders_of, is_pattern, matches
from savefold.bundle.read import Bundle
from savefold.common.problems import Notice, Question
from savefold.common.values import Value, digest
from savefold.common.words import listed

_MARKS, _HEAD = 8, 4096


class KnownFolders(Value):
    """Empty unless a concept names a folder."""

    present: tuple[str, ...] = ()
    marks: Mapping[str, tuple[str, ...]] = {}
    """For each folder as concepts name it, digests of a few of the files that it last held."""
    moved: Mapping[str, str] = {}
    """Today's name for those that are gone."""

    def followed_by(self, bundle: Bundle) -> "KnownFolders":
        """Only a new folder can be an old one. Files that are moved among others may be meant to change."""
        concepts = bundle.all(ReadingInstructions)
        present = {folder for file in bundle.assets if concepts for folder in folders_of(file)}
        known = {*present, *self.marks}
        named = {found[0] for costs in concepts for x in _names(costs) if (found := _split(x, costs, known))}
        marks, moved = {}, {}
        for folder in sorted(named):
            today = folder if folder in present else self.moved.get(folder)
            if today not in present:
                new = sorted(present.difference(self.present))
                today = next((each for each in new if self._was(folder, _marks(each, bundle))), None)
            marks[folder] = tuple(sorted(_marks(today, bundle))[:_MARKS]) if today else self.marks[folder]
            if today and today != folder:
                moved[folder] = today
        return KnownFolders(present=tuple(sorted(present)) if marks else (), marks=marks, moved=moved)

    def _was(self, folder: str, marks: set[str]) -> bool:
        return 2 * len(marks.intersection(self.marks[folder])) > len(self.marks[folder])


def with_todays_folders(bundle: Bundle, folders: KnownFolders) -> Bundle:
    """Each concept that has followed a folder gets a notice."""
    data, notices, questions = list(bundle.data), list(bundle.notices), list(bundle.questions)
    for at, costs in enumerate(bundle.data if folders.moved else ()):
        if not isinstance(costs, ReadingInstructions) or not (names := _new_names(costs, folders)):
            continue
        file, alongside, instead_of = (
            tuple(f"/{names[name]}" if name in names else name for name in each)
            for each in ((costs.file,), costs.alongside, costs.instead_of)
        )
        data[at] = costs.but(file=file[0], alongside=alongside, instead_of=instead_of)
        message = f"{costs.concept_file} names {_quoted(names)}, in a folder that has been renamed."
        cure = f"Write {_quoted(names.values())} there."
        if _changes_a_summary(costs, file[0], bundle):
            questions.append(Question(message=f"{message} {cure}", file=costs.concept_file))
        else:
            notices.append(Notice(message=f"{message} It still holds. {cure}", file=costs.concept_file))
    return replace(bundle, data=tuple(data), notices=tuple(notices), questions=tuple(questions))


def _changes_a_summary(costs: ReadingInstructions, name: str, bundle: Bundle) -> bool:
    """An export has been summarised before the folder's history is known, and so without this answer."""
    summaries = (file for file, data in bundle.assets.items() if data.startswith(SUMMARY))
    return Wanted.by(costs) != Wanted() and any(matches(file, name) for file in summaries)


def _new_names(costs: ReadingInstructions, folders: KnownFolders) -> dict[str, str]:
    names = {}
    for name in _names(costs):
        if (found := _split(name, costs, folders.marks)) and (today := folders.moved.get(found[0])):
            literal = re.sub(r"[*?[]", r"[\g<0>]", today) if is_pattern(found[1]) else today
            names[name] = f"{literal}/{found[1]}"
    return names


def _names(costs: ReadingInstructions) -> Iterator[str]:
    yield from (costs.file, *costs.alongside, *costs.instead_of)


def _split(name: str, costs: ReadingInstructions, folders: Collection[str]) -> tuple[str, str] | None:
    """The one of these folders that a name lies in, and the rest of the name."""
    parts = unicodedata.normalize("NFC", name.strip()).replace("\\", "/").split("/")
    literal = list(takewhile(lambda part: not is_pattern(part), parts[:-1]))
    for start in (posixpath.dirname(costs.id), "") if any(literal) else ():
        folder = posixpath.normpath(posixpath.join(start, "/".join(literal))).lstrip("/")
        alike = (each for each in sorted(folders) if each.casefold() == folder.casefold())
        if found := folder if folder in folders else next(alike, None):
            return found, "/".join(parts[len(literal) :])
    return None


def _marks(folder: str, bundle: Bundle) -> set[str]:
    return {
        digest(file[len(folder) :], source_digest(data) or b"%d %b" % (len(data), data[:_HEAD]))[:12]
        for file, data in bundle.assets.items()
        if file.startswith(f"{folder}/")
    }


def _quoted(names: Collection[str]) -> str:
    return listed([f"`{name}`" for name in names])
