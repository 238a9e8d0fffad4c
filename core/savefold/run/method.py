"""The settings that can change a run's result."""

from pydantic import Field

from savefold.common.values import Value
from savefold.method import Policy
from savefold.validate.evidence import Simulation


class Method(Value):
    minimum_saving: float | None = Field(None, ge=0)
    simulation: Simulation = Field(default_factory=Simulation)
    policy: Policy = Field(default_factory=Policy)
    learning: bool = True
    experts_listed: bool = False
