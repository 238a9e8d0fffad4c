"""`verdict`."""

import getpass
import os
import re
import sys
from json import dumps
from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.words import exact
from savefold.decide.verdict import Verdict, check_currency
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, printable, say
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import runs
from savefold_daemon.ledger.database import Db, reading
from savefold_daemon.ledger.inbox import find_proposal
from savefold_daemon.publish.receipts import receipt_name


def verdict(
    proposal: str,
    decision: str,
    /,
    *,
    expert: str | None = None,
    rationale: str = "",
    saving: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    reason: str | None = None,
    until: str | None = None,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Write a verdict file into the inbox. The daemon, or the next `savefold run`, judges it.

    Args:
        proposal: The proposal's id, from its packet.
        decision: approved, rejected, revise, deferred or realised.
        expert: Who decides. The default is the expert listed for your account, or else the account's name.
        rationale: Why, in a sentence.
        saving: With approved: your own figure. With realised: the outcome, by default as measured.
            Write it as in the form, such as 1200.50, "1 200,50" or 1.2M.
        reason: With rejected: wrong_data, not_feasible, already_done, too_late, too_risky or not_economic.
        until: With deferred: the date on which it comes back, as YYYY-MM-DD.
    """
    workspace, settings = config.load(root)
    account, at = getpass.getuser(), workspace.clock.now()
    name = expert or next(
        (listed.name for listed in settings.experts or () if listed.account == account), account
    )
    # An expert's account may not be able to read the ledger. The receipt then tells of an unknown id.
    readable = os.access(workspace.ledger, os.R_OK | os.W_OK)
    figure: str | float | None = saving
    if readable and saving is None and decision.lower().startswith("reali"):
        with reading(workspace.ledger) as db:
            figure = _measured(db, proposal)
    words = {"rationale": rationale, "saving": figure, "reason": reason, "until": until}
    try:
        written = typed(
            Verdict, {"proposal": proposal, "decision": decision, "expert": name, "at": at, **words}
        )
    except InputError as error:
        raise InputError(error.cause, "See `savefold verdict --help`.") from None
    if readable:
        try:
            with reading(workspace.ledger) as db:
                issued = find_proposal(db, written.proposal)
                written = written.but(figures=issued.figures)
                if saving:
                    check_currency(saving, runs.load_proposal(db, issued.body).currency)
        except InputError as error:
            print(f"savefold: {printable(str(error))}", file=sys.stderr)
            return 1
    file = f"{re.sub(r'[^A-Za-z0-9-]', '_', written.proposal)[:60]}.{at:%Y%m%dT%H%M%S%f}.json"
    said = written.model_dump(mode="json", exclude_defaults=True)
    if saving and not readable:
        said["saving"] = saving  # As typed, so that the daemon can check its currency.
    with directory(workspace.inbox) as inbox:
        inbox.write(file, dumps(said, indent=2) + "\n")
    path = workspace.inbox / file
    if json:
        print_json({"file": str(path), "receipt": receipt_name(str(path))})
    else:
        if written.saving is not None:
            say(f"The amount is read as {exact(written.saving)}.")
        say(f"Wrote {path}. Its receipt appears beside it once the daemon, or `savefold run`, has judged it.")
    return 0


def _measured(db: Db, proposal: str) -> float | None:
    run = runs.latest(db, find_proposal(db, proposal).project)
    shown = run.load_outcome(db).packet.proposals if run else ()
    return next((each.to_confirm for each in shown if each.id == proposal), None)
