"""The concept types that carry data."""

import re
from collections.abc import Mapping, Set
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from savefold.common.text import name_words, plain
from savefold.common.values import AnyCase, DateOrder, Many, Per, Value

Currency = Annotated[
    str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^\s*[A-Za-z]{3}\s*$")
]
Amount = Annotated[float, Field(ge=0, le=1e15)]
StatedFacts = Mapping[str, str | Many[str] | Mapping[str, str]]
"""What rules may ask for. Values stay text until a rule types them."""
Reference = Annotated[str, AfterValidator(lambda name: name.strip().removeprefix("/").removesuffix(".md"))]
"""A concept id: the path from the bundle's root, without `.md`."""


def fact_name(written: str) -> str:
    return name_words(written).replace(" ", "_")


class Data(Value):
    FIGURES: ClassVar[Set[str]] = frozenset()
    """The keys that an amount depends on. A doubt about one is a question, and about any other a notice."""

    id: str = ""
    title: str = ""

    @property
    def concept_file(self) -> str:
        return f"{self.id}.md"


class Project(Data):
    FIGURES = frozenset(
        (
            "currency",
            "recurs",
            "stage",
            "horizon_years",
            "discount_rate",
            "uncertainty",
            "facts",
            "muted_kinds",
        )
    )

    currency: Currency | None = None
    recurs: Annotated[Per, AnyCase] = "once"
    stage: Annotated[Literal["estimate", "quoted", "contracted", "operating", "closed"], AnyCase] = "estimate"
    horizon_years: int = Field(10, ge=1, le=200)
    discount_rate: float = Field(0.03, ge=0, lt=1)
    uncertainty: float = Field(0.17, ge=0, le=2)
    confidential: bool = False
    facts: StatedFacts = {}
    muted_kinds: Many[str] = ()
    locale: str | None = None

    @property
    def muted(self) -> set[str]:
        """`muted_kinds`, spelt as kinds are."""
        return {re.sub("[ _]", "-", plain(name)) for name in self.muted_kinds}


class Facts(Data):
    """More of the project's facts, so that an answer is a new file and no edit to a person's own."""

    FIGURES = frozenset(("facts",))

    facts: StatedFacts = {}


class TableInstructions(Value):
    """A person's answers about how to read a table."""

    columns: Mapping[str, str] = {}
    where: Mapping[str, Many[str]] = {}
    negative: Mapping[str, Many[str]] = {}
    """The values in a column that mark a row's amount as negative."""
    scale: str | None = None
    currency: Currency | None = None
    recurs: Annotated[Per, AnyCase] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Annotated[DateOrder, AnyCase] | None = None
    months: str | None = None
    """In a table with a column for each month, which of them hold the costs."""
    year: int | None = Field(None, ge=1990, le=2100)
    """That of its first month."""
    section: str | None = None
    leave_out: Many[str] = ()
    keep: Many[str] = ()
    credits: Many[str] = ()
    """Rows that are taken off, although they have no minus sign."""
    trust_total: str | None = None
    """A printed total that holds. What its rows do not explain becomes a line."""


class ReadingInstructions(TableInstructions, Data):
    """A person's answers about one cost file."""

    file: str
    sheet: str | tuple[str, ...] | None = None
    per_sheet: Mapping[str, TableInstructions] = {}
    """What holds for one sheet alone."""
    ignore: bool = False
    alongside: Many[str] = ()
    """Other files that are parts of the same baseline."""
    instead_of: Many[str] = ()
    """Other files that are versions of this one, and do not count."""
    overrides: Many[Reference] = ()
    """Earlier answers about the same file. Where they say otherwise, this one holds."""

    @model_validator(mode="before")
    @classmethod
    def _rows_to_ignore(cls, keys: Any) -> Any:
        """`ignore` with a list of names can only mean rows."""
        if not isinstance(keys, dict) or not isinstance(keys.get("ignore"), list) or "leave_out" in keys:
            return keys
        return keys | {"ignore": False, "leave_out": keys["ignore"]}

    @property
    def sheets(self) -> tuple[str, ...]:
        return (self.sheet,) if isinstance(self.sheet, str) else self.sheet or ()


class Constraint(Data):
    """Limits on each of the named lines; on every line where none is named."""

    lines: Many[str] = ()
    protected: bool = False
    max_reduction: float | None = Field(None, ge=0, le=1)
    min_quantity: Amount | None = None
    whole_units: bool = False


class Objective(Data):
    weight: Amount = 1


class Team(Data):
    capacity: Amount | None = None


class Initiative(Data):
    FIGURES = frozenset(("annual_cost", "annual_value", "vendor_cost"))

    owner: Reference | None = None
    objectives: Many[Reference] = ()
    depends_on: Many[Reference] = ()
    services: Many[Reference] = ()
    effort: Amount = 0
    quarter: str | None = None
    annual_cost: Amount = 0
    annual_value: Amount | None = None
    strategic_value: Amount | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    vendor_cost: Amount | None = None


class Service(Data):
    replicas: int | None = Field(None, ge=0)
    sensitive_data: bool = False
    encrypted: bool = False
    audit_log: bool = False


class ApiChange(Data):
    service: Reference | None = None
    consumers: Many[Reference] = ()
    compatible: bool = True


for _model in (ReadingInstructions, Constraint):
    _model.FIGURES = _model.model_fields.keys() - Data.model_fields.keys()

DATA_TYPES: Mapping[str, type[Data]] = {
    "project": Project,
    "facts": Facts,
    "costs": ReadingInstructions,
    "constraint": Constraint,
    "objective": Objective,
    "team": Team,
    "initiative": Initiative,
    "service": Service,
    "api_change": ApiChange,
}
