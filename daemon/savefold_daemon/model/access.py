"""What it takes to call the model: the settings, the credential and the prices. Making it opens no socket."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from savefold import __version__
from savefold.common.errors import InputError
from savefold.common.text import decode
from savefold.common.values import digest
from savefold.propose.model.budget import Budget, Tokens
from savefold_daemon.config import ModelSettings, Settings
from savefold_daemon.model.credentials import Credential, read_credential
from savefold_daemon.workspace import BUILT_IN, SETTINGS_FILE, Workspace

PERSONA = "shared/skills/expert-reviewer/SKILL.md"
MAX_PERSONA_BYTES = 30_000
_PRICE_LISTS = {"anthropic": "anthropic", "bedrock": "aws", "vertex": "google", "foundry": "azure"}
_VERTEX_REGIONAL_PREMIUM = 1.1
"""The built-in prices are those of Vertex's global endpoint. On Bedrock the model's name tells them apart."""


@dataclass(frozen=True)
class Access:
    model: ModelSettings
    budget: Budget
    credential: Credential = field(repr=False)

    @classmethod
    def of(cls, settings: Settings) -> "Access | None":
        """None without a model. Raises `InputError` if a price or the credential is missing."""
        if settings.model is None or settings.budget is None:
            return None
        for name in settings.model.names.values():
            _price(settings.model, name, Tokens(1, 1))
        return cls(settings.model, settings.budget, read_credential(settings.model.provider))

    def price(self, name: str, tokens: Tokens) -> float:
        return _price(self.model, name, tokens)

    def worst_price(self, name: str, sent: int, received: int) -> float:
        ways = (Tokens(sent, received), Tokens(0, received, sent), Tokens(0, received, 0, sent))
        return max(self.price(name, tokens) for tokens in ways)

    @cached_property
    def account(self) -> str:
        """Whom the provider takes us for. Too short to say anything about the credential."""
        where = self.model.model_dump_json(include={"provider", "region", "project_id", "workspace_id"})
        return digest(self.model.address, where, *self.credential.secrets)[:8]

    @cached_property
    def provider(self) -> str:
        """Changes with whatever could cure a refusal."""
        return digest(self.account, *self.model.names.values())[:8]

    @cached_property
    def terms(self) -> str:
        """Changes with whatever could let a stopped consultation go on."""
        model = self.model.model_dump_json(exclude={"quiet_seconds"})
        return digest(__version__, self.provider, model, self.budget.model_dump_json())[:16]


def _price(model: ModelSettings, name: str, tokens: Tokens) -> float:
    if name in model.prices:
        return model.prices[name].of(tokens)
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.sent,
        output_tokens=tokens.output,
        cache_write_tokens=tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
    )
    premium = _VERTEX_REGIONAL_PREMIUM if model.provider == "vertex" and model.region != "global" else 1
    try:
        return premium * float(calc_price(usage, name, provider_id=_PRICE_LISTS[model.provider]).total_price)
    except LookupError:
        raise InputError(
            f"the model `{name}` has no known price, so no budget could hold it",
            f"Correct its name, or add `prices: {{{name}: {{input: 2, output: 10}}}}` under `model`, "
            "with its own prices in USD for a million tokens.",
            file=SETTINGS_FILE,
        ) from None


def persona(workspace: Workspace) -> str:
    """Read at each call. The workspace's own copy wins."""
    from savefold.bundle.concept import parse_concept
    from savefold_daemon.fs.folders import read_file

    own = workspace.root / PERSONA
    try:
        data, _ = read_file(own if os.path.lexists(own) else BUILT_IN / PERSONA, MAX_PERSONA_BYTES)
        return parse_concept(PERSONA, decode(data) if data else "").body.strip()
    except OSError as error:
        raise InputError(
            f"it cannot be read ({error.strerror})", "Mend or remove it.", file=PERSONA
        ) from None
    except InputError as error:
        raise error.within(PERSONA) from None
