"""`savefold.yaml`."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, model_validator

from savefold import __version__
from savefold.common.documents import load_yaml
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import decode
from savefold.common.values import Many, Value, digest
from savefold.decide.experts import Expert
from savefold.method import Method, Policy, Simulation
from savefold.propose.model.budget import Budget, Price
from savefold_daemon.workspace import SETTINGS_FILE, STATE_DIR, Workspace, read_settings_file

_ADDRESS = re.compile(r"(?<=://)[^\s`]*[^\s`'\"):;]")

ModelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_AddressPart = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[a-z0-9][a-z0-9-]{1,62}$")]
_ONLY_FOR = {"region": ("bedrock", "vertex"), "project_id": ("vertex",), "workspace_id": ("anthropic",)}
_CHECKER = "claude-haiku-5-5"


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


def _bedrock_prefix(model: str) -> str:
    """Such as `eu.anthropic.`. An ARN has none."""
    found = re.match(r"([a-z-]+\.)?anthropic\.", model)
    return found[0] if found else ""


class ModelSettings(Value):
    """Naming a model is the consent to send it the projects that are not confidential."""

    provider: Literal["anthropic", "bedrock", "vertex", "foundry"] = "anthropic"
    proposer: ModelName
    checker: ModelName | None = Field(None, description="Default: Claude Haiku 5.5.")
    base_url: Annotated[str, AfterValidator(_model_address)] | None = Field(
        None, description="Default: the provider's own address. Foundry has none."
    )
    region: _AddressPart | None = Field(None, description="Required for Bedrock and Vertex.")
    project_id: _AddressPart | None = Field(None, description="For Vertex. Default: the key's own project.")
    workspace_id: Annotated[str, StringConstraints(pattern=r"^wrkspc_[A-Za-z0-9_-]+$")] | None = Field(
        None, description="For an Anthropic key that belongs to an organisation."
    )
    quiet_seconds: float = Field(
        30, ge=0, le=86400, description="The daemon pays only after edits have paused this long."
    )
    timeout_seconds: float = Field(120, gt=0, le=600, description="For one request.")
    max_output_tokens: int | None = Field(
        None, ge=256, le=64000, description="With thinking. Default: 6,000, and 24,000 after a cut-off."
    )
    effort: Literal["low", "medium", "high"] | None = Field(None, description="The proposer's.")
    prices: Mapping[str, Price] = Field({}, description="By model. They win over the built-in prices.")
    documents: bool = Field(False, description="Whether it may read PDF, Word, HTML and text files.")

    @model_validator(mode="after")
    def _fits_the_provider(self) -> Self:
        for key, providers in _ONLY_FOR.items():
            if getattr(self, key) and self.provider not in providers:
                raise ValueError(f"`{key}` has no meaning with `provider: {self.provider}`")
        if self.provider in _ONLY_FOR["region"] and not self.region:
            raise ValueError(f"`provider: {self.provider}` needs a `region`")
        if self.provider == "foundry" and not self.base_url:
            raise ValueError(
                "`provider: foundry` needs a `base_url`, such as https://NAME.services.ai.azure.com/anthropic"
            )
        if self.provider == "bedrock" and not self.checker and not _bedrock_prefix(self.proposer):
            raise ValueError("it needs a `checker`, as the proposer's name does not say where one may run")
        return self

    @property
    def names(self) -> Mapping[str, str]:
        """Each role's model. On Bedrock the checker's requests stay in the same area as the proposer's."""
        prefix = _bedrock_prefix(self.proposer) if self.provider == "bedrock" else ""
        return {"proposer": self.proposer, "checker": self.checker or prefix + _CHECKER}

    @property
    def address(self) -> str:
        """Where every request goes. The SDK would look in the environment for one that it is not given."""
        if self.base_url:
            return self.base_url
        match self.provider, self.region:
            case "bedrock", region:
                return f"https://bedrock-runtime.{region}.amazonaws.com"
            case "vertex", "global":
                return "https://aiplatform.googleapis.com/v1"
            case "vertex", "us" | "eu" as area:
                return f"https://aiplatform.{area}.rep.googleapis.com/v1"
            case "vertex", region:
                return f"https://{region}-aiplatform.googleapis.com/v1"
        return "https://api.anthropic.com"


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
    notify: Many[SecretStr] = Field(
        (), description="Apprise addresses, or `private`. Absent: nobody is told."
    )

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
    text = decode(data, SETTINGS_FILE)
    try:
        settings = typed(Settings, load_yaml(text, SETTINGS_FILE) or {}, SETTINGS_FILE)
    except InputError as error:
        # A slip of indentation puts an address, with its password, where an error quotes it.
        cause = _ADDRESS.sub(
            lambda found: "..." if found[0].split("\\")[0] in text else found[0], error.cause
        )
        raise InputError(cause, error.cure, file=error.file, place=error.place) from None
    return replace(Workspace.at(root, settings.state_dir), settings_digest=file_digest), settings
