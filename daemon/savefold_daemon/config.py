"""`savefold.yaml`."""

import ipaddress
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from savefold import __version__
from savefold.common.documents import load_yaml
from savefold.common.problems import typed
from savefold.common.text import decode
from savefold.common.values import Many, Value, digest
from savefold.decide.experts import Expert
from savefold.propose.model.budget import Budget, Price
from savefold.review.findings import Policy
from savefold.run.method import Method
from savefold.validate.evidence import Simulation
from savefold_daemon.workspace import SETTINGS_FILE, STATE_DIR, Workspace, read_settings_file

ModelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def _on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _model_address(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.port == 0 or parts.username or parts.password or parts.query:
        raise ValueError("it should be an address such as https://api.anthropic.com, with no login or query")
    if parts.scheme != "https" and not (parts.scheme == "http" and _on_this_machine(url)):
        raise ValueError("it must start with https://, since plain http is allowed only on loopback")
    return url


def _collector_address(url: str) -> str:
    if not url.startswith(("http://", "https://")) or "@" in url or not _on_this_machine(url):
        raise ValueError("it must be a collector on this machine, such as http://127.0.0.1:4318/v1/traces")
    return url


class ModelSettings(Value):
    """Naming a model is the consent to send it the projects that are not confidential."""

    proposer: ModelName
    checker: ModelName = "claude-haiku-5-5"
    base_url: Annotated[str, AfterValidator(_model_address)] = "https://api.anthropic.com"
    quiet_seconds: float = Field(
        30, ge=0, le=86400, description="The daemon pays only after edits have paused this long."
    )
    timeout_seconds: float = Field(120, gt=0, le=600, description="For one request.")
    max_output_tokens: int = Field(6000, ge=256, le=64000, description="For one answer, with its thinking.")
    effort: Literal["low", "medium", "high"] | None = Field(None, description="The proposer's.")
    prices: Mapping[str, Price] = Field({}, description="By model. They win over the built-in prices.")


class Settings(Value):
    """A workspace's settings. Each has a safe default."""

    minimum_saving: float | None = Field(None, ge=0, description="Default: 0.1% of the project's total.")
    simulation: Simulation = Field(default_factory=Simulation)
    policy: Policy = Field(default_factory=Policy)
    learning: bool = True
    model: ModelSettings | None = Field(None, description="Absent: rules only, and no network use.")
    budget: Budget | None = Field(None, description="Required with `model`.")
    experts: Many[Expert] | None = None
    inbox_guarded_by_share: bool = False
    state_dir: str = STATE_DIR
    settle_seconds: float = Field(
        0.2, ge=0, le=600, description="How long a bundle is left alone after an edit."
    )
    scan_seconds: float = Field(15, ge=0.05, le=3600, description="How often to look without being told.")
    run_seconds: float = Field(900, gt=0, description="A run that takes longer than this fails.")
    workers: int | None = Field(None, ge=1, le=64, description="Default: one per core, up to 4.")
    keep_runs: int = Field(100, ge=1, description="Per project, beside those that a verdict refers to.")
    otlp_endpoint: Annotated[str, AfterValidator(_collector_address)] | None = None

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.model and not self.budget:
            raise ValueError(
                "`model` needs a `budget` with `rounds`, `tokens`, `usd_per_run` and `usd_per_day`"
            )
        return self

    @property
    def method(self) -> Method:
        return Method(
            minimum_saving=self.minimum_saving,
            simulation=self.simulation,
            policy=self.policy,
            learning=self.learning,
            experts_listed=self.experts is not None,
        )

    @property
    def method_digest(self) -> str:
        return digest(__version__, self.method.model_dump_json())

    @property
    def guard_digest(self) -> str:
        """Changes when a refused verdict might now count."""
        return digest(self.model_dump_json(include={"experts", "inbox_guarded_by_share"}))


def load(root: Path) -> tuple[Workspace, Settings]:
    data, file_digest = read_settings_file(root)
    # Detecting the encoding would add a quarter to a pass that finds nothing to do.
    text = data.decode() if data.isascii() else decode(data, SETTINGS_FILE)
    settings = typed(Settings, load_yaml(text, SETTINGS_FILE) or {}, SETTINGS_FILE)
    return replace(Workspace.at(root, settings.state_dir), settings_digest=file_digest), settings
