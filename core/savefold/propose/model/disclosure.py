"""The part of a project that may leave the machine. The prompts and the tools see nothing else."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from savefold.baseline.lines import Baseline
from savefold.baseline.sources.files import find_files
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.document import Document
from savefold.bundle.read import VERDICTS_FOLDER, confidential_files, normal_path
from savefold.catalogue.kinds import Catalogue
from savefold.common.text import plain
from savefold.common.values import digest
from savefold.method import Policy
from savefold.prices.reference import PriceReference
from savefold.propose.model.consent import withheld_documents
from savefold.propose.offers import ProposerInputs
from savefold.propose.registry import all_limits
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import ValidatedProposal

_BLOCK = re.compile(r"(?<=\n)(?=[ \t]*(?:\r?\n|[-*+] |\d+[.)] |[#|]|---|\[[^\]\n]+\]:)|[\w-]+:\s)")
"""Where a paragraph, a list item, a table row, a heading or a frontmatter key starts."""
_DEFINITION = re.compile(r"^[ \t]*(\[[^\]\n]+\]):\s*(.*)$", re.MULTILINE)
_TARGET = re.compile(r"(?:\]\(\s*<?|\]:\s*<?|\[\[)([^)>\]#|\"]+)")


class Disclosure:
    def __init__(
        self,
        whole: ProjectEvidence,
        catalogue: Catalogue,
        documents: bool = False,
        prices: PriceReference | None = None,
    ) -> None:
        """`documents` is the consent to send the project's own. `prices` must hold no confidential project's.

        Nothing is sent from any other document, such as a bid tab: it may be stamped confidential.
        """
        if whole.bundle.closed:
            raise ValueError(f"{whole.bundle.name} is confidential")
        self.whole, self.catalogue = whole, catalogue
        hidden = frozenset(confidential_files(whole.bundle))
        self.prices, self.consent = prices or PriceReference(), documents
        withheld, self.notices = withheld_documents(whole.bundle, hidden, documents)
        withheld = whole.bundle.with_former_names(withheld)
        self.hidden = whole.bundle.with_former_names(
            hidden.union(_notes_resting_on(hidden | withheld, whole))
        )
        """Not even named."""
        self.unsent = self.hidden | withheld
        project, notes = whole.bundle.project, whole.bundle.fact_notes
        facts = {name: value for name, value in project.facts.items() if f"{notes[name]}.md" not in hidden}
        self.bundle = replace(
            whole.bundle,
            project=project.but(facts=facts),
            concepts={id: note for id, note in whole.bundle.concepts.items() if note.file not in self.hidden},
            indexes={file: note for file, note in whole.bundle.indexes.items() if file not in self.hidden},
            assets={file: data for file, data in whole.bundle.assets.items() if file not in self.unsent},
            data=tuple(item for item in whole.bundle.data if item.concept_file not in self.hidden),
        )
        rows = tuple(row for row in whole.baseline.rows if row.source.file not in self.unsent)
        # A series' line may add up the rows of several files.
        lines = tuple(
            line
            for line in whole.baseline.lines
            if line.source.file not in self.unsent
            and not (self.unsent and any(charge.source.file in self.unsent for charge in line.charges))
        )
        self.baseline = Baseline(lines, whole.baseline.currency, rows=rows)
        evidence = ProjectEvidence(self.bundle, self.baseline, (), whole.simulation, whole.lineage)
        # With no price history, because the price rule's limit would tell of other projects' prices.
        limits = all_limits(ProposerInputs(evidence, catalogue, PriceReference(), Policy()))
        self.evidence = replace(evidence, kind_limits=limits)

    @cached_property
    def version(self) -> str:
        """Stands in every request, so that no stored answer outlives the content that it was about."""
        notes = (*self.bundle.concepts.values(), *self.bundle.indexes.values())
        texts = (part for note in notes for part in (note.file, note.text))
        documents = (part for file in self.bundle.documents for part in (file, self.bundle.assets[file]))
        return digest(self.bundle.name, *texts, *documents, *(line.digest for line in self.baseline.lines))[
            :12
        ]

    def shows(self, proposal: ValidatedProposal, read: Iterable[str] = ()) -> bool:
        secret = not self.unsent.isdisjoint(proposal.files) or _among(read, self.unsent)
        return not secret and all(line in self.baseline.by_id for line in proposal.lines)

    def text(self, file: str) -> Document:
        """Of a note or document that may be sent. A note loses what `scrub` drops."""
        if note := self.bundle.note(normal_path(file)):
            return Document.of_text(self.scrub(note.text))
        return self.bundle.text(file) or Document(())

    def scrub(self, text: str) -> str:
        """Without the paragraphs, items and rows that name or link to a hidden file or the verdicts."""
        labels = [plain(label) for label, target in _DEFINITION.findall(text) if self._names(f"]({target})")]
        return "".join(
            block
            for block in _BLOCK.split(text)
            if not self._names(block) and not any(label in plain(block) for label in labels)
        )

    def may_repeat(self, message: str) -> bool:
        """One of savefold's own, which may give a total or a row of each file that it names."""
        return self.scrub(message) == message and not any(file in message for file in self.unsent)

    def _names(self, text: str) -> bool:
        spelt = plain(unquote(text))
        return bool(self._mention.search(spelt)) or any(
            posixpath.basename(target.strip().rstrip("/")) in self._stems for target in _TARGET.findall(spelt)
        )

    @cached_property
    def _stems(self) -> frozenset[str]:
        """A link may leave out `.md`, or lead to a folder."""
        names = (file.removesuffix("/index.md").removesuffix(".md") for file in self.hidden)
        return frozenset((VERDICTS_FOLDER, *(plain(posixpath.basename(name)) for name in names)))

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        notes = [note for note in self.whole.bundle.concepts.values() if note.file in self.hidden]
        titles = (note.title for note in notes if note.title != posixpath.basename(note.id))
        names = {*self.hidden, *titles, *(note.id for note in notes if "/" in note.id)}
        names |= {posixpath.basename(file) for file in self.hidden} - {"index.md"}
        names |= {"/".join(file.split("/")[-2:]) for file in self.hidden}
        words = (rf"{re.escape(name)}(?!\w)" for name in sorted(set(map(plain, names)) - {""}))
        return re.compile(rf"(?<![^\W_])(?:{'|'.join((f'{VERDICTS_FOLDER}/', *words))})")


def _among(files: Iterable[str], hidden: frozenset[str]) -> bool:
    """In any of the spellings that evidence may use."""
    return any(path in hidden or f"{path}.md" in hidden for path in map(normal_path, files))


def _notes_resting_on(files: frozenset[str], whole: ProjectEvidence) -> Iterator[str]:
    """A measure repeats its quotes and describes its lines, also where it is no valid proposal.

    An answer about a cost file repeats its name, its headers and its rows.
    """
    bundle, lines = whole.bundle, whole.baseline.by_id
    for note in bundle.concepts.values():
        if note.type == "measure":
            named = [text.strip() for text in _texts(note.meta)]
            named += [lines[id].source.file for id in named if id in lines]
            if _among(named, files) or not all(map(bundle.text, _quoted_files(note.meta))):
                yield note.file
    for costs in bundle.all(ReadingInstructions) if files else ():
        names = (costs.file, *costs.alongside, *costs.instead_of)
        has_lines = any(line.source.file == costs.concept_file for line in whole.baseline.lines)
        if not has_lines and any(find_files(name, costs, list(files)) for name in names):
            yield costs.concept_file


def _quoted_files(meta: Mapping[str, Any]) -> list[str]:
    """One that is gone, misspelt or unreadable may be any that is not sent."""
    evidence = meta.get("evidence")
    quotes = evidence if isinstance(evidence, list) else [evidence]
    return [str(each["file"]).strip() for each in quotes if isinstance(each, Mapping) and "file" in each]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)
