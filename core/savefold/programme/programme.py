"""A bundle's objectives, teams, initiatives and services, with every reference and quarter resolved."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from savefold.bundle.concept import Concept
from savefold.bundle.data import ApiChange, Initiative, Objective, Service, Team
from savefold.bundle.read import Bundle
from savefold.common.problems import Question
from savefold.common.text import plain
from savefold.common.values import Value
from savefold.common.words import listed
from savefold.programme.references import References, duplicate_ids
from savefold.validate.measure import Citation

Slot = tuple[str, int | None]
"""A team and a quarter. Work with no quarter shares one slot, since nothing says that it is spread out."""

MOST_CITED = 8
_LONGEST_QUOTE = 300
_MARK = r"(?:quarter|qtr|kvartal|kv|q|k)\.?"
_YEAR = r"(?:fy ?|')?(?P<year>(?:19|2\d)\d\d|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_GAP = r"[ ,/._–-]"
_BEFORE, _AFTER = rf"{_MARK} ?(?P<quarter>[1-4])", rf"(?P<quarter>[1-4])(?:\.|st|nd|rd|th)? ?{_MARK}"
_SPELLINGS = (
    # Without a year, a programme may count its quarters on past the fourth.
    rf"(?:{_MARK} ?)?(?P<quarter>0?[1-9]|1\d|20)(?:\.0)?",
    _AFTER,
    rf"{_YEAR}{_GAP}*{_BEFORE}",
    rf"{_YEAR}{_GAP}+{_AFTER}",
    rf"{_BEFORE}(?:{_GAP}+|(?=fy|')){_YEAR}",
    rf"{_BEFORE}{_FULL_YEAR}",
    rf"{_AFTER}{_GAP}*{_YEAR}",
)
_FIRST_YEAR = 1900


class Load(Value):
    """What one team is asked to do in one quarter."""

    team: str
    title: str
    quarter: str | None
    effort: float
    capacity: float | None
    utilisation: float | None
    """Effort over capacity. None where the capacity is 0 or not stated."""
    initiatives: tuple[str, ...]


class ProgrammeSummary(Value):
    initiative_count: int
    annual_cost: float
    annual_value: float
    """Of the initiatives that state one."""
    loads: tuple[Load, ...]


class Programme:
    """A reference or a quarter that cannot be read is left out, and is one of `questions`."""

    def __init__(self, bundle: Bundle, currency: str | None = None) -> None:
        self.concepts, self.currency = bundle.concepts, currency
        self.questions: list[Question] = []
        self._bundle = bundle
        self.objectives = bundle.all(Objective)
        self.services = bundle.all(Service)
        self.teams = {team.id: team for team in bundle.all(Team)}
        self.initiatives = {item.id: self._initiative(item) for item in bundle.all(Initiative)}
        self.api_changes = [self._api_change(change) for change in bundle.all(ApiChange)]
        self.quarters = read_quarters(self.initiatives.values(), self.questions)

    @cached_property
    def dependants(self) -> Mapping[str, Sequence[str]]:
        """The initiatives that depend on each initiative, or use each service."""
        found = defaultdict(list)
        for item in self.initiatives.values():
            for needed in (*item.depends_on, *item.services):
                found[needed].append(item.id)
        return dict(found)

    @cached_property
    def loads(self) -> Mapping[Slot, Load]:
        work: dict[Slot, list[Initiative]] = defaultdict(list)
        for item in self.initiatives.values():
            if item.owner in self.teams:
                work[item.owner, self.quarters.get(item.id)].append(item)
        order = sorted(work, key=lambda slot: (slot[0], slot[1] is None, slot[1]))
        return {slot: _load(self.teams[slot[0]], slot[1], work[slot]) for slot in order}

    def summary(self) -> ProgrammeSummary | None:
        if not self.initiatives:
            return None
        return ProgrammeSummary(
            initiative_count=len(self.initiatives),
            annual_cost=math.fsum(item.annual_cost for item in self.initiatives.values()),
            annual_value=math.fsum(item.annual_value or 0 for item in self.initiatives.values()),
            loads=tuple(self.loads.values()),
        )

    def titles(self, ids: Iterable[str], joint: str = "and") -> str:
        return listed([self.concepts[name].title for name in ids], joint)

    def cite(self, name: str, *keys: str) -> list[Citation]:
        return cite(self.concepts[name], *keys)

    @cached_property
    def _references(self) -> References:
        return References(self._bundle, self.questions)

    def _initiative(self, item: Initiative) -> Initiative:
        resolve = self._references.resolve
        return item.but(
            owner=next(iter(resolve(item, "owner", [item.owner], "team")), None),
            objectives=resolve(item, "objectives", item.objectives, "objective"),
            depends_on=resolve(item, "depends_on", item.depends_on, "initiative"),
            services=resolve(item, "services", item.services, "service"),
        )

    def _api_change(self, change: ApiChange) -> ApiChange:
        resolve = self._references.resolve
        return change.but(
            service=next(iter(resolve(change, "service", [change.service], "service")), None),
            consumers=resolve(change, "consumers", change.consumers),
        )


def programme_questions(bundle: Bundle) -> tuple[Question, ...]:
    """Duplicate ids, broken references and unreadable quarters."""
    return (*duplicate_ids(bundle), *Programme(bundle).questions)


def cite(concept: Concept, *keys: str) -> list[Citation]:
    """The frontmatter's own words for these keys. Where it has none of them, its `type` shows the place."""
    return [cited for key in keys if (cited := _cite_key(concept, key))] or [
        _cite_key(concept, "type") or Citation(kind="concept", file=concept.file)
    ]


def _cite_key(concept: Concept, key: str) -> Citation | None:
    entry = rf"^{key}[ \t]*:.*(?:\n(?:[ \t]|- ).*)*"
    found = re.search(entry, concept.text, re.IGNORECASE | re.MULTILINE) if key in concept.meta else None
    if not found:
        return None
    quote, row = " ".join(found[0][:_LONGEST_QUOTE].split()), concept.text.count("\n", 0, found.start()) + 1
    return Citation(kind="concept", file=concept.file, row=row, quote=quote)


def _load(team: Team, quarter: int | None, work: Sequence[Initiative]) -> Load:
    # Rounded, so that 0.1 + 0.2 fits a capacity of 0.3.
    effort = round(math.fsum(item.effort for item in work), 9)
    share = effort / team.capacity if team.capacity else math.inf
    return Load(
        team=team.id,
        title=team.title,
        quarter=None if quarter is None else quarter_name(quarter),
        effort=effort,
        capacity=team.capacity,
        utilisation=round(share, 4) if math.isfinite(share) else None,
        initiatives=tuple(item.id for item in work),
    )


def read_quarters(initiatives: Iterable[Initiative], questions: list[Question]) -> dict[str, int]:
    """By initiative, counted so that the next quarter is one more."""
    read = [(item, _parse(item.quarter)) for item in initiatives if item.quarter and item.quarter.strip()]
    years = {parsed[0] for _, parsed in read if parsed and parsed[0]}
    only_year, quarters = min(years, default=0), {}
    for item, parsed in read:
        if parsed and (parsed[0] or len(years) <= 1):
            quarters[item.id] = (parsed[0] or only_year) * 4 + parsed[1] - 1
            continue
        cause = "has no year, and the others lie in several years" if parsed else "cannot be read"
        message = (
            f"{item.concept_file}: the quarter `{str(item.quarter)[:60]}` {cause}. "
            f"Write it like `{only_year or 2027}-Q3`."
        )
        questions.append(Question(message=message, file=item.concept_file))
    return quarters


def quarter_name(quarter: int) -> str:
    year, part = divmod(quarter, 4)
    return f"{year}-Q{part + 1}" if year >= _FIRST_YEAR else f"Q{quarter + 1}"


def _parse(text: str) -> tuple[int, int] | None:
    """The year, or 0 where there is none, and the quarter."""
    for spelling in _SPELLINGS:
        if found := re.fullmatch(spelling, plain(text)):
            year = found.groupdict().get("year") or "0"
            return int(year) + (2000 if len(year) == 2 else 0), int(found["quarter"])
    return None
