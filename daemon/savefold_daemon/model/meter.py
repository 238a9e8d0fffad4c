"""The model as the core sees it: stored answers first, and no request without a reservation."""

import math
import threading
from collections.abc import Callable, Iterable

from savefold.propose.model.budget import most_tokens
from savefold.propose.model.consultation import Usage
from savefold.propose.model.interface import Reply, Request, StoppedError
from savefold_daemon.ledger import requests
from savefold_daemon.ledger.database import Db, sha256, transaction
from savefold_daemon.ledger.spend import day_of, usd_on
from savefold_daemon.model import clock
from savefold_daemon.model.access import Access
from savefold_daemon.model.breaker import LONGEST_SECONDS, Breaker, back_off
from savefold_daemon.model.client import Claude, ProviderError

PAUSES = (0.5, 2.0)
"""Before each quick retry. Longer waits are left to the schedule."""
LONGEST_PAUSE = 10
PROBE_SECONDS = 600
DAY_SECONDS = 86400
INTERRUPTED = "interrupted"


class Connection:
    """What the consultations of one process share."""

    def __init__(self, access: Access) -> None:
        self.access, self.claude = access, Claude(access)
        self.closed = threading.Event()
        self.under_way: set[int] = set()
        self.failed_at = -math.inf
        self.one_probe = threading.Lock()
        """After the breaker has opened, requests go one at a time until one succeeds."""


class BudgetedModel:
    """After a stop, `retry_at` says when to go on. It is infinite if waiting cures nothing."""

    def __init__(
        self,
        db: Db,
        connection: Connection,
        account: requests.RunAccount,
        *,
        strikes: int = 0,
        fresh: bool = True,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """`fresh` work follows a person's edit or question. `wanted` is asked before each request."""
        self._db, self._connection, self._account = db, connection, account
        self._access, self._fresh, self._wanted = connection.access, fresh, wanted
        self._deadline = clock.now() + self._access.budget.seconds
        self._refused = 0
        self.strikes, self.retry_at = strikes, math.inf

    def reply(self, request: Request) -> Reply:
        body = self._connection.claude.body(request)
        text = Claude.as_sent(body)
        if stored := requests.answer(self._db, sha256(text.encode()), clock.now()):
            return Reply.model_validate_json(stored)
        # Earlier thinking counts as input in full, though its text may be a summary.
        replies = [turn for turn in request.turns if isinstance(turn, Reply)]
        thought = sum(r.output_tokens for r in replies if any("thinking" in b["type"] for b in r.content))
        sent, received = most_tokens(text) + thought, body["max_tokens"]
        usd = self._access.worst_price(body["model"], sent, received)
        worst = Usage(input_tokens=sent, output_tokens=received, usd=usd)
        if Breaker.load(self._db, self._access.provider).strikes:
            with self._connection.one_probe:
                return self._persist(body, text, worst, ())
        return self._persist(body, text, worst, () if self.strikes else PAUSES)

    def try_later(self, wait: float = 0) -> None:
        self.retry_at = clock.now() + max(back_off(self.strikes), min(wait, LONGEST_SECONDS))
        self.strikes += 1

    def _persist(self, body: dict[str, object], text: str, worst: Usage, waits: Iterable[float]) -> Reply:
        pauses = iter(waits)
        while True:
            try:
                return self._attempt(body, text, worst)
            except ProviderError as fault:
                pause = max(next(pauses, math.inf), fault.wait)
                if not self._worth_a_quick_retry(fault, pause):
                    raise self._give_up(fault) from None
                clock.pause(pause, self._connection.closed)

    def _attempt(self, body: dict[str, object], text: str, worst: Usage) -> Reply:
        db, connection, model = self._db, self._connection, str(body["model"])
        number = self._reserve(model, text, worst)
        try:
            seconds = min(self._access.model.timeout_seconds, max(self._deadline - clock.now(), 0.001))
            reply, tokens = connection.claude.send(body, seconds)
            with transaction(db):
                if tokens:
                    counts = {"input_tokens": tokens.sent, "output_tokens": tokens.output}
                    usd = self._access.price(model, tokens)
                    requests.settle(db, number, Usage(**counts, cached_tokens=tokens.cache_read, usd=usd))
                digest, project = sha256(text.encode()), self._account.project
                requests.keep_answer(db, digest, project, clock.now(), reply.model_dump_json())
                Breaker(self._access.provider).save(db)
        except ProviderError as fault:
            if fault.free:
                self._refused += 1
                requests.settle(db, number, None)
            raise
        finally:
            connection.under_way.discard(number)
        self.strikes = 0
        return reply

    def _reserve(self, model: str, text: str, worst: Usage) -> int:
        """The check and the entry are one transaction, so parallel runs cannot pass a cap together."""
        db, connection = self._db, self._connection
        while True:
            self._check_way()
            with transaction(db):
                used, now = requests.used(db, self._account), clock.now()
                used = used.but(requests=used.requests + self._refused)
                stop = self._access.budget.refusal(used, usd_on(db, day_of(now)), worst)
                if stop is None:
                    number = requests.reserve(db, self._account, now, model, worst, text)
                    connection.under_way.add(number)
                    return number
                may_settle = stop.cause == "usd_per_day" and bool(connection.under_way)
            if not may_settle:
                break
            connection.closed.wait(0.05)  # Most of another run's reservation is about to come free.
        if stop.cause == "usd_per_day":
            self.retry_at = (now // DAY_SECONDS + 1) * DAY_SECONDS
        elif stop.cause == "rounds" and self._refused:
            self.try_later()
        raise StoppedError(stop.cause, stop.message)

    def _check_way(self) -> None:
        connection, now = self._connection, clock.now()
        if connection.closed.is_set() or not self._wanted():
            raise StoppedError(INTERRUPTED, "The bundle or the settings changed.")
        if now >= self._deadline:
            raise self._out_of_time()
        breaker = Breaker.load(self._db, self._access.provider)
        probing = self._fresh and now - connection.failed_at >= PROBE_SECONDS
        if now < breaker.until and not probing:
            self.retry_at = now  # The breaker holds it back, and may close sooner than it says.
            raise StoppedError(breaker.cause, breaker.message)
        if now < breaker.until:
            connection.failed_at, self._fresh = now, False

    def _worth_a_quick_retry(self, fault: ProviderError, pause: float) -> bool:
        """A timeout has had its wait, and may have been billed."""
        now = clock.now()
        rounds = requests.used(self._db, self._account).requests + self._refused
        return (
            fault.reach == "passing"
            and fault.cause != "timeout"
            and pause <= min(LONGEST_PAUSE, self._deadline - now)
            and rounds < self._access.budget.rounds
            and now >= Breaker.load(self._db, self._access.provider).until
        )

    def _give_up(self, fault: ProviderError) -> StoppedError:
        now, message = clock.now(), f"{fault} It is tried again later."
        if now >= self._deadline and fault.cause == "timeout":
            return self._out_of_time()
        if fault.reach == "request":
            return StoppedError(
                fault.cause, f"{fault} It is not sent again unless the bundle or `model` changes."
            )
        with transaction(self._db):
            breaker = Breaker.load(self._db, self._access.provider).struck(
                self._account.project, fault.cause, message, now, fault.reach == "account", fault.wait
            )
            breaker.save(self._db)
        self._connection.failed_at = now
        self.try_later(fault.wait)
        return StoppedError(fault.cause, message)

    def _out_of_time(self) -> StoppedError:
        seconds = self._access.budget.seconds
        return StoppedError(
            "seconds", f"The model has used all of `budget.seconds` ({seconds:g}). Raise it to go on."
        )
