"""What a provider's refusal means: whose fault it is, and whether it was billed."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from savefold.propose.model.interface import StoppedError

if TYPE_CHECKING:
    from anthropic import APIStatusError

_LONGEST_QUOTE = 300
_RELAYED = "The model returned the following errors: "
"""Bedrock may put this before the model's own words."""
_BILLING = ("billing", "Add credit, or raise the account's limit.")
_NOT_FOUND = ("not_found", "Check `model.base_url`, `model.region` and the models' names.")
_BY_STATUS = {
    401: ("authentication", "Give it a valid key."),
    402: _BILLING,
    403: ("permission", "Check what the key may use."),
    404: _NOT_FOUND,
    413: ("bad_request", ""),
    424: ("malformed", ""),
}
_OUT_OF_MONEY = re.compile("spend.limit|usage limit|billing|credit balance|payment.instrument")
_BY_WORDS = (
    (
        r"allowedpartnermodelfeatures",
        "permission",
        "Have that policy allow `structured_outputs` for both models.",
    ),
    (
        r"output_config(\.format)?: extra inputs",
        "not_found",
        "Name models that have structured outputs there.",
    ),
    (
        r"^((incomplete|invalid)signature|notauthorized|requestexpired|expiredtoken|unrecognizedclient)"
        r"|^authentication failed",
        "authentication",
        "Check the key and the clock.",
    ),
    (r"model identifier is invalid|on-demand throughput|publisher model", *_NOT_FOUND),
    (r"^(messages|system|tools|tool_choice|max_tokens|output_config)[.:]", "bad_request", ""),
    (r"^(prompt|input) is too long", "context", ""),
    (r"schema.enforcement|(match|conform).*schema", "malformed", ""),  # It may have been billed.
    (_OUT_OF_MONEY.pattern, *_BILLING),
    (r"workspace.id", "permission", "Set `model.workspace_id` to the workspace that the key is to use."),
    (r"organi[sz]ation|workspace|account|^cmek_", "permission", "Look at the account with the provider."),
)
"""A 400 stands for faults of the request and of the account alike, and few of them have a code."""


class ProviderError(StoppedError):
    """`free`: the request was surely not billed. `wait`: the seconds that the provider asked for."""

    def __init__(self, cause: str, message: str, *, free: bool, wait: float = 0) -> None:
        super().__init__(cause, message)
        self.free, self.wait = free, wait


def fault_of(error: "APIStatusError", keyless: Callable[[str], str]) -> ProviderError:
    status, said = error.status_code, keyless(_explanation(error.body))
    said = "".join(letter for letter in said[:_LONGEST_QUOTE] if letter.isprintable())
    message = f"The provider answered {status}{f' ({said})' if said else ''}."
    headers = error.response.headers
    code = error.error_code or headers.get("x-amzn-errortype", "")
    signs = f"{code}\n{said.removeprefix(_RELAYED)}\n{error.type or ''}".lower()
    if status == 429 and _OUT_OF_MONEY.search(signs):
        status = 402
    elif signs.startswith("servicequotaexceeded"):
        status = 429
    elif status == 403 and _by_words(signs)[0] in ("authentication", "billing"):
        status = 400  # The clouds answer 403 for a wrong key and an unpaid account too.
    if status in (408, 409, 429) or status >= 500:
        after = headers.get("retry-after", "").partition(".")[0]
        wait = float(after[:9]) if after.isascii() and after.isdigit() else 0
        # A gateway or host that gave up waiting says nothing of whether the work was done, and billed.
        cause, free = "rate_limit" if status == 429 else "provider", status not in (408, 504, 524)
        return ProviderError(cause, message, free=free, wait=wait)
    cause, cure = _NOT_FOUND if status < 400 else _BY_STATUS.get(status) or _by_words(signs)
    return ProviderError(cause, f"{message} {cure}".strip(), free=cause != "malformed")


def _by_words(signs: str) -> tuple[str, str]:
    """Wording changes, so only a fault that is plainly the request's own ends the trying."""
    found = ((cause, cure) for sign, cause, cure in _BY_WORDS if re.search(sign, signs, re.MULTILINE))
    return next(found, ("declined", ""))


def _explanation(body: object) -> str:
    """Bedrock has it at the top, the others under `error`, and Vertex may put that in a list."""
    match body:
        case [inner, *_] | {"error": inner}:
            return _explanation(inner)
        case {"message": str(text)} | {"Message": str(text)}:
            return text
    return ""
