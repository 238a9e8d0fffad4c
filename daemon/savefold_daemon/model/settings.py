"""The `model` section of the settings. It imports nothing heavy."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from savefold.common.values import Value
from savefold.propose.model.budget import Price
from savefold_daemon.addresses import model_address

ModelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class ModelSettings(Value):
    """Naming a model is the consent to send it the projects that are not confidential."""

    proposer: ModelName
    checker: ModelName = "claude-haiku-5-5"
    base_url: Annotated[str, AfterValidator(model_address)] = "https://api.anthropic.com"
    quiet_seconds: float = Field(
        30, ge=0, le=86400, description="The daemon pays only after edits have paused this long."
    )
    timeout_seconds: float = Field(120, gt=0, le=600, description="For one request.")
    max_output_tokens: int = Field(6000, ge=256, le=64000, description="For one answer, with its thinking.")
    effort: Literal["low", "medium", "high"] | None = Field(None, description="The proposer's.")
    prices: Mapping[str, Price] = Field({}, description="By model. They win over the built-in prices.")
