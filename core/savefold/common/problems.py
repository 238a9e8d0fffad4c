"""What a run has to tell a person: questions, notices, and why a value was not accepted."""

from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from savefold.common.errors import InputError, nearest
from savefold.common.values import Value

M = TypeVar("M", bound=BaseModel)


class Choice(Value):
    """One answer to a question, with the concept that gives it."""

    label: str
    total: float | None = None
    line_count: int | None = None
    concept: str = ""
    """The whole text of a Markdown file to save in the bundle."""


HOW_TO_CHOOSE = "in the packet or with `savefold answer`"


class Question(Value):
    """Something that only a person can settle. Until then there are no proposals."""

    message: str
    file: str = ""
    candidates: tuple[Choice, ...] = ()

    @classmethod
    def about(cls, error: InputError) -> "Question":
        return cls(message=str(error), file=error.file)


class Notice(Value):
    """Something to know. It blocks nothing."""

    message: str
    file: str = ""


def typed(
    model: type[M], data: object, file: str = "", cure: str = "Correct it and save the file again."
) -> M:
    """Builds `model` from loaded YAML or JSON, or says in plain words why not."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        causes = dict.fromkeys(_cause(model, detail) for detail in error.errors()[:5])
        raise InputError("; ".join(causes), cure, file=file) from None


def _cause(model: type[BaseModel], detail: ErrorDetails) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in detail["loc"])
    if detail["type"] == "extra_forbidden":
        meant = nearest(str(detail["loc"][-1]).lower(), _keys(model), 0.7)
        return f"unknown key `{key}`" + (f" (did you mean `{meant}`?)" if meant else "")
    if detail["type"] == "missing":
        return f"`{key}` is missing"
    if detail["type"] in ("model_type", "dict_type"):
        return f"`{key}` should hold keys and values" if key else "it should hold keys and values"
    message = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    given = detail["input"]
    if isinstance(given, str | int | float) and detail["type"] != "value_error":
        message += f" (it is {str(given)[:60]!r})"
    return f"`{key}`: {message}" if key else message


def _keys(annotation: object) -> set[str]:
    """Every field name that a model, or a model inside it, knows."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return set(fields).union(*(_keys(field.annotation) for field in fields.values()))
    return set().union(*map(_keys, get_args(annotation)))
