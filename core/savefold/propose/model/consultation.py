"""What one paid consultation of the model came to. Runs take it in as data, and carry it over."""

from collections.abc import Mapping

from savefold.common.problems import Notice
from savefold.common.values import Value
from savefold.review.findings import Finding
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0


class Stop(Value):
    """Why the model's work ended early."""

    cause: str
    message: str


class Consultation(Value):
    candidates: tuple[Candidate, ...] = ()
    """Those that passed the validator and the checker, in this consultation or an earlier one."""
    findings: Mapping[str, tuple[Finding, ...]] = {}
    """The checker's, by proposal id."""
    rejections: tuple[Rejection, ...] = ()
    notices: tuple[Notice, ...] = ()
    stop: Stop | None = None
    usage: Usage = Usage()
    trace: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    """The body of each request, exactly as it was sent."""
