"""The settings that can change a run's result. Every command checks them, so they import nothing heavy."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from savefold.common.values import Estimate, Many, Name, Range, Share, Value

Lens = Literal["strategy", "architecture", "dependency", "governance", "economics", "pre-mortem"]

_ROLES: Mapping[Lens, str] = {
    "governance": "security",
    "architecture": "architecture",
    "economics": "finance",
}


class Simulation(Value):
    seed: int = Field(1, ge=0)
    correlation: float = Field(0.3, ge=0, le=1)


class OptionPolicy(Value):
    """Starting values for what the options cost and gain."""

    mitigation_cost: float = Field(1.15, ge=1, le=10)
    exit_cost: Share = 0.08
    switching_cost: Estimate = Range(low=0.10, likely=0.20, high=0.30)
    confidence_gain: Share = 0.5
    redirect_quarters: int = Field(4, ge=0, le=40)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 0 <= self.switching_cost.low <= self.switching_cost.high <= 1:
            raise ValueError("`switching_cost` is a share of a year's price, so it lies between 0 and 1")
        return self


class _ReviewPolicy(Value):
    two_experts_above: float | None = Field(None, ge=0)
    """A saving above this needs the approval of two different experts."""
    roles: Annotated[Mapping[Lens, Name], AfterValidator(lambda given: {**_ROLES, **given})] = dict(_ROLES)
    """Who signs for a lens's high and critical findings. `none` names nobody."""

    min_strategic_value: float = Field(40, ge=0)
    min_replicas: int = Field(2, ge=1)
    critical_load: float = Field(1.5, ge=1)
    large_loss: float = Field(250_000, ge=0)
    vendor_share: Share = 0.70
    low_confidence: Share = 0.65
    very_low_confidence: Share = 0.50
    long_payback_years: float = Field(5, ge=0)
    chance_of_loss: Share = 0.10
    guarded_words: Many[Name] = ()
    """Added to the governance lens's word lists."""
    harmless_phrases: Many[Name] = ()
    """Phrases in which a listed word means something else."""
    same_thing_kinds: Many[Name] = ()
    """Kinds in the workspace's own catalogue that only pay less for the same thing."""


class Policy(OptionPolicy, _ReviewPolicy):
    """The thresholds of the lenses and the gate."""

    def role(self, lens: Lens) -> str | None:
        role = self.roles.get(lens, "none")
        return None if role.lower() == "none" else role


class Method(Value):
    minimum_saving: float | None = Field(None, ge=0)
    simulation: Simulation = Field(default_factory=Simulation)
    policy: Policy = Field(default_factory=Policy)
    learning: bool = True
    experts_listed: bool = False
