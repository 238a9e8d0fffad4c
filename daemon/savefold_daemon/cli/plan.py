"""`plan`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import counted, money
from savefold.decide.amount import READS_TWO_WAYS, read_amount
from savefold.portfolio.plan.choose import Funded, Plan, Unfunded, choose
from savefold.tables.currencies import signs_of
from savefold.validate.solver import SolverError
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.ledger import projects, summaries
from savefold_daemon.ledger.database import reading

_ROWS = 25
_UNSTATED = "none"


def plan(
    *,
    budget: Annotated[str, Parameter(help="The money that there is for implementation, such as 250k.")],
    currency: Annotated[
        str | None, Parameter(help="Needed where there are several. `none`: projects that state none.")
    ] = None,
    seconds: Annotated[float, Parameter(help="How long to search for the best plan.")] = 20,
    all: Annotated[bool, Parameter(negative="", help="List every proposal.")] = False,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Choose the open and approved proposals with the most net value within a budget."""
    workspace, _ = config.load(root)
    with reading(workspace.ledger) as db:
        chosen = _currency(currency, summaries.currencies(db))
        menus = summaries.menus(db, chosen)
        checked = sum(bool(p.get("headroom")) and p["currency"] == chosen for p in projects.summaries(db))
    amount = _amount(budget, chosen)
    for name, number in (("--budget", amount), ("--seconds", seconds)):
        if not 0 <= number < math.inf:
            raise InputError(f"{name} is {number:g}", "Give a number that is 0 or more.")
    now = workspace.clock.monotonic
    deadline = now() + seconds
    try:
        best = choose(menus, int(Decimal(str(amount)) * 100), chosen, lambda: deadline - now())
    except SolverError as error:
        raise InputError(str(error)) from None
    if json:
        lists = ("chosen", "left_out", "larger_budgets")
        print_json(best._asdict() | {name: [row._asdict() for row in getattr(best, name)] for name in lists})
    else:
        _print(best, None if all else _ROWS)
        if checked:
            say(f"Headroom in {counted(checked, 'estimate')} is no saving, and is in no plan.")
    return 0


def _amount(budget: str, currency: str | None) -> float:
    """A program's number, such as 1e6, or an amount as people type it."""
    if not READS_TWO_WAYS.fullmatch(budget.strip()):
        with suppress(ValueError):
            return float(budget)
    try:
        return read_amount(budget, signs_of(currency))
    except ValueError as error:
        raise InputError(f"--budget {error}") from None


def _currency(asked: str | None, offering: dict[str | None, int]) -> str | None:
    """`offering` says of each currency in the portfolio how much it has to plan."""
    named = {(currency or _UNSTATED).casefold(): currency for currency in offering}
    if asked is None:
        found = [currency for currency, offers in offering.items() if offers] or list(offering)[:1]
        if len(found) <= 1:
            return found[0] if found else None
        cause = "the portfolio has proposals in several currencies, which are never added together"
    elif asked.strip().casefold() in named:
        return named[asked.strip().casefold()]
    else:
        found, cause = list(offering), f"no project is in the currency `{asked}`"
    choices = (currency or f"{_UNSTATED} (for projects that state none)" for currency in found)
    raise InputError(cause, f"Give --currency with one of: {', '.join(choices)}." if found else "")


def _print(best: Plan, most: int | None) -> None:
    def amount(number: float) -> str:
        return money(number, best.currency)

    if not best.chosen and not best.left_out:
        say("No saving is open or approved, so there is nothing to plan.")
        return
    say(
        f"For {amount(best.budget)}: {counted(len(best.chosen), 'proposal')}, "
        f"at a cost of {amount(best.cost)}, with a net value of {amount(best.net_value)}."
    )
    unproved = (
        f"Not proved best: another plan may be worth up to {amount(best.gap)} more. Try more --seconds."
    )
    say("No other plan within this budget is worth more." if best.optimal else unproved)
    say("Net value is at the likely values, discounted, after overlaps and after the cost.\n")
    _print_proposals("In the plan", best.chosen, most)
    _print_proposals("Left out (each with its net value alone)", best.left_out, most)
    if best.larger_budgets:
        headers = (">Budget", ">Net value", ">Gain", ">Proposals", "Brings in, for example")
        print_table(headers, _larger_budgets(best), "What a larger budget would buy")
    elif best.optimal:
        say("A larger budget would buy nothing more.")


def _print_proposals(title: str, proposals: Sequence[Funded | Unfunded], most: int | None) -> None:
    if not proposals:
        return
    last = "Why" if isinstance(proposals[0], Unfunded) else "State"
    rows = []
    for p in proposals[:most]:
        standing = p.reason if isinstance(p, Unfunded) else p.state
        rows.append((p.project, f"{p.title}\n{p.id}", money(p.cost), money(p.net_value), standing))
    print_table(("Project", "Proposal", ">Cost", ">Net value", last), rows, title)
    if most and proposals[most:]:
        say(f"{counted(len(proposals) - most, 'more proposal')}: add --all.\n")


def _larger_budgets(best: Plan) -> Iterator[Sequence[object]]:
    titles, named = {proposal.id: proposal.title for proposal in best.left_out}, set[str]()
    for larger in best.larger_budgets:
        title = next((titles[id] for id in larger.adds if id not in named), "")
        named.update(larger.adds)
        yield *map(money, (larger.budget, larger.net_value, larger.gain)), larger.proposals, title
