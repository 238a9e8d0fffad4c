"""The model as the core sees it: stored answers first, and no request without a reservation."""

import itertools
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from savefold.propose.model.budget import Usage, most_tokens
from savefold.propose.model.conversation import is_useful
from savefold.propose.model.interface import Reply, Request, StoppedError, as_data
from savefold_daemon.ledger import requests
from savefold_daemon.ledger.database import Db, sha256, transaction
from savefold_daemon.ledger.spend import usd_on
from savefold_daemon.model.client import Claude
from savefold_daemon.model.faults import ProviderError
from savefold_daemon.model.retry import Retries

INTERRUPTED = "interrupted"


class BudgetedModel:
    def __init__(
        self,
        db: Db,
        claude: Claude,
        account: requests.RunAccount,
        retries: Retries,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """`wanted` is asked before each request."""
        self._db, self._claude, self._account = db, claude, account
        self._retries, self._wanted = retries, wanted
        self._access, self._now = claude.access, claude.clock.time
        self._deadline = self._now() + self._access.budget.seconds

    def reply(self, request: Request) -> Reply:
        body = self._claude.body(request)
        # Thinking is signed for one account, so another cannot go on from its answers.
        digest = sha256(f"{self._access.account}{as_data(body)}".encode())
        if stored := requests.answer(self._db, digest, self._now()):
            return Reply.model_validate_json(stored)
        endings = []
        while True:
            reply = self._answer(request, body, digest)
            again = self._claude.again(body, reply)
            if again is None or reply.ending in endings:
                return reply
            body = again
            endings.append(reply.ending)

    def _answer(self, request: Request, body: dict[str, Any], digest: str) -> Reply:
        # Earlier thinking counts as input in full, though its text may be a summary.
        replies = [turn for turn in request.turns if isinstance(turn, Reply)]
        thought = sum(r.output_tokens for r in replies if any("thinking" in b["type"] for b in r.content))
        sent, received = most_tokens(as_data(body)) + thought, body["max_tokens"]
        usd = self._access.worst_price(body["model"], sent, received)
        worst, faults = Usage(input_tokens=sent, output_tokens=received, usd=usd), itertools.count()
        with self._claude.one_probe if self._retries.breaker.strikes else nullcontext():
            while True:
                try:
                    return self._send(request, body, digest, worst)
                except ProviderError as fault:
                    if fault.stop.cause == "timeout":
                        self._check_time()
                    has_rounds = self._used().requests < self._access.budget.rounds
                    seconds_left = self._deadline - self._now() if has_rounds else 0
                    self._retries.pause_or_stop(fault, next(faults), seconds_left)

    def _send(self, request: Request, body: dict[str, Any], digest: str, worst: Usage) -> Reply:
        db, number = self._db, self._reserve(body["model"], as_data(body), worst)
        try:
            seconds = min(self._claude.timeout(body), max(self._deadline - self._now(), 0.001))
            reply, tokens = self._claude.send(body, seconds)
            with transaction(db):
                if tokens:
                    counts = {"input_tokens": tokens.sent, "output_tokens": tokens.output}
                    usd = self._access.price(body["model"], tokens)
                    requests.settle(db, number, Usage(**counts, cached_tokens=tokens.cache_read, usd=usd))
                if is_useful(request, reply):  # Any other would stop each later attempt in the same way.
                    project = self._account.project
                    requests.keep_answer(db, digest, project, self._now(), reply.model_dump_json())
                self._retries.succeeded()
            return reply
        except ProviderError as fault:
            if fault.free:
                self._retries.refused += 1
                requests.settle(db, number, None)
            raise
        finally:
            self._claude.under_way.discard(number)

    def _reserve(self, model: str, text: str, worst: Usage) -> int:
        """The check and the entry are one transaction, so parallel runs cannot pass a cap together."""
        db, claude = self._db, self._claude
        while True:
            if claude.closed.is_set() or not self._wanted():
                raise StoppedError(INTERRUPTED, "The bundle or the settings changed.")
            self._check_time()
            self._retries.pass_breaker()
            with transaction(db):
                now = self._now()
                stop = self._access.budget.refusal(self._used(), usd_on(db, now), worst)
                if stop is None:
                    number = requests.reserve(db, self._account, now, model, worst, text)
                    claude.under_way.add(number)
                    return number
                if stop.cause != "usd_per_day" or not claude.under_way:
                    raise StoppedError(stop.cause, stop.message)
            claude.closed.wait(0.05)  # Most of another run's reservation is about to come free.

    def _used(self) -> Usage:
        """A refused request is free, but takes a round of this attempt."""
        used = requests.used(self._db, self._account)
        return used.but(requests=used.requests + self._retries.refused)

    def _check_time(self) -> None:
        if self._now() >= self._deadline:
            cap = f"`budget.seconds` ({self._access.budget.seconds:g})"
            raise StoppedError("seconds", f"The model has used all of {cap}. Raise it to go on.")
