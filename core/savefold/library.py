"""The method for programs: files in, a packet or cost lines out. It needs no workspace, and keeps nothing."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from savefold.baseline.lines import Baseline, HeaderMemory
from savefold.baseline.read import read_baseline
from savefold.bundle.names import never_read
from savefold.bundle.read import Bundle, read_bundle
from savefold.common.errors import InputError
from savefold.common.packaged import built_in_catalogue
from savefold.common.problems import typed
from savefold.common.values import digest

# The steps after reading are imported where they are used, as they take longer to load than a file to read.
if TYPE_CHECKING:
    from savefold.catalogue.kinds import Catalogue
    from savefold.prices.reference import PriceReference
    from savefold.run.packet import Packet
    from savefold.validate.lineage import Lineage

Files = Mapping[str, bytes]
"""Each file's content, by its path within its folder."""

_EXAMPLE = '{"costs.csv": Path("costs.csv").read_bytes()}'


def analyse(
    files: Files,
    *,
    project: str = "project",
    prices: Files | None = None,
    catalogue: Files | None = None,
    settings: Mapping[str, Any] | None = None,
    now: datetime | None = None,
) -> "Packet":
    """The packet that the daemon would write for the first run of `bundles/<project>/` with these files.

    `prices` and `catalogue` stand for the folders in `shared/`, and `settings` for `savefold.yaml`. A fault
    in the catalogue or the settings raises `InputError`. An unclear price file is left out, with a notice. A
    fault in the project's own files is a question in the packet.
    """
    from savefold import pipeline
    from savefold.learn.acceptance import Experience
    from savefold.learn.fold import Fold
    from savefold.method import Method
    from savefold.run.inputs import Inputs, Sources

    if not isinstance(project, str) or not project.strip():
        raise InputError("it is not a name", 'Give one such as "harbour-office".', file="project")
    if not isinstance(now, datetime | None):
        raise InputError("it is not a `datetime`", "Give one, or leave it out.", file="now")
    method = typed(Method, {} if settings is None else settings, "settings", "Correct it.")
    files, now = _checked(files, "files"), now or datetime.now()
    kinds, history = (
        _catalogue(*_checked(catalogue, "catalogue").items()),
        _prices(*_checked(prices, "prices").items()),
    )
    sources = Sources(project, files, catalogue=kinds, prices=history, method=method)
    run = f"00001-{digest(project, *files, *files.values())[:8]}"
    at = now.astimezone(UTC).isoformat(timespec="seconds")
    no_verdicts = Fold(project=project, experience=Experience(tallies={}, own=(), recent=()))
    return pipeline.run(Inputs(sources, now.date(), run, at, lambda query: no_verdicts)).packet


def read_costs(files: Files) -> Baseline:
    """The cost lines in a project's files. While `questions` holds any, the lines may be incomplete."""
    bundle, baseline = read_lines(read_bundle("project", _checked(files, "files")), {})
    questions, notices = bundle.questions + baseline.questions, bundle.notices + baseline.notices
    return replace(baseline, questions=questions, notices=notices)


def read_lines(
    bundle: Bundle, headers: HeaderMemory, lineage: "Lineage | None" = None
) -> tuple[Bundle, Baseline]:
    """The baseline, and the bundle with all else that a run would ask before it proposes."""
    if lineage:
        bundle, lineage = lineage.with_folders_of(bundle)
    baseline = read_baseline(bundle, headers)
    if not bundle.concepts:
        return bundle, baseline
    from savefold.programme.programme import programme_questions
    from savefold.propose.people import propose_by_people
    from savefold.validate.evidence import ProjectEvidence, project_evidence

    evidence = project_evidence(bundle, baseline, lineage) if lineage else ProjectEvidence(bundle, baseline)
    bundle = evidence.bundle
    asked = evidence.questions + programme_questions(bundle)
    asked += propose_by_people(bundle).questions
    return replace(bundle, questions=tuple(q for q in asked if q not in baseline.questions)), baseline


@lru_cache(maxsize=1)
def _catalogue(*files: tuple[str, bytes]) -> "Catalogue":
    from savefold.catalogue.kinds import load_catalogue

    for name, _ in files:
        if not name.lower().endswith((".yaml", ".yml", ".md")):
            raise InputError(
                "only YAML files are read", "End its name with `.yaml`.", file=f"catalogue, `{name}`"
            )
    return load_catalogue(built_in_catalogue(), dict(files))


@lru_cache(maxsize=1)
def _prices(*files: tuple[str, bytes]) -> "PriceReference":
    """Fitted once, however many projects are analysed against it."""
    from savefold.prices.reference import load_prices

    return load_prices({f"shared/prices/{name}": data for name, data in files})


def _checked(files: object, argument: str) -> dict[str, bytes]:
    """Named as the daemon would name them, and without those that it would pass over."""
    if files is None and argument != "files":
        return {}
    if not isinstance(files, Mapping):
        cause = f"it must map file names to bytes, but is of type {type(files).__name__}"
        raise InputError(cause, f"Pass it as in {_EXAMPLE}.", file=argument)
    found: dict[str, bytes] = {}
    for given, data in files.items():
        name = posixpath.normpath(str(given).replace("\\", "/"))
        where = {"file": argument, "place": f"`{given}`"}
        if not isinstance(data, bytes | bytearray | memoryview):
            cure = "Read the file with `Path.read_bytes()`, or turn text into bytes with `.encode()`."
            raise InputError(
                f"its content must be bytes, but is of type {type(data).__name__}", cure, **where
            )
        if name.partition("/")[0] in ("", ".", "..") or name[1:3] == ":/":
            raise InputError("it is not a path within a folder", "Give a name such as `costs.csv`.", **where)
        if name in found:
            raise InputError(f"another entry is `{name}` too", "Keep one.", **where)
        if not never_read(name):
            found[name] = bytes(data)
    return dict(sorted(found.items()))
