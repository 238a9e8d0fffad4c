"""The `savefold` command. Each command's module is imported only when it runs."""

import atexit
import gc
import os
import sys

from cyclopts import App, CycloptsError

from savefold import __version__
from savefold.common.collector import collect_seldom
from savefold.common.errors import InputError
from savefold_daemon.cli.options import print_json, printable

_COMMANDS = {
    "init": ("init:init", "Make a workspace. Overwrites nothing."),
    "demo": ("demo:demo", "Show the whole loop in a scratch workspace."),
    "watch": ("reconcile:watch", "Run the daemon."),
    "run": ("reconcile:run", "Make one pass over the bundles and the inbox."),
    "status": ("status:status", "Show the projects, what waits for whom, spend and health."),
    "check": ("check:check", "Check the settings, catalogue, solver and permissions."),
    "inspect": ("inspect:inspect", "Show how a bundle or one cost file is read."),
    "validate": ("validate:validate", "Put one measure through the validator."),
    "answer": ("answer:answer", "Answer a question, give a fact or confirm a match."),
    "verdict": ("verdict:verdict", "Write a verdict file into the inbox."),
    "plan": ("plan:plan", "Choose the best proposals for an implementation budget."),
    "ask": ("ask:ask", "Answer a question from a project's cost lines."),
    "lessons": ("learning:lessons", "Show what has been learnt, and from which verdicts."),
    "audit": ("audit:audit", "Verify the ledger, tell a proposal's story, or replay a run."),
    "serve": ("serve:serve", "Serve the pages, a JSON API and metrics on loopback."),
    "metrics": ("status:metrics", "Print Prometheus metrics."),
    "drop": ("drop:drop", "Take a removed project out of the portfolio."),
    "backup": ("admin:backup", "Copy the ledger to a new file."),
    "restore": ("admin:restore", "Put a backup in the ledger's place."),
    "install-service": ("admin:install_service", "Install the systemd files for a workspace."),
    "evaluate prices": ("evaluate_prices:prices", "Replay a price history and score the forecasts."),
    "evaluate verdicts": ("learning:verdicts", "Replay verdicts and score the acceptance chances."),
}


def _app() -> App:
    app = App(
        name="savefold",
        help="Finds cost savings in project folders, checks every number, and learns from verdicts.",
        version=__version__,
        help_format="plaintext",
        result_action="return_value",
    )
    evaluate = App(name="evaluate", help="Replay history and score the forecasts.")
    app.command(evaluate)
    for position, (name, (target, summary)) in enumerate(_COMMANDS.items()):
        parent = evaluate if " " in name else app
        parent.command(f"{__name__}.{target}", name=name.split()[-1], help=summary, sort_key=position)
    return app


def main(arguments: list[str] | None = None) -> int:
    """Returns the exit code, which is 2 for any error that reaches this far."""
    # A plugin would see every value that is validated, and looking for plugins slows each start.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # No matrix here is large enough to share out, and idle threads spin. Workers inherit this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = sys.argv[1:] if arguments is None else arguments
    if arguments is None:
        collect_seldom()
        atexit.register(gc.freeze)  # Python would walk every object, several times, on its way out.
    try:
        return int(_app()(words, exit_on_error=False) or 0)
    except CycloptsError as error:
        return _refused(str(error), words, printed=True)
    except InputError as error:
        return _refused(str(error), words)
    except BrokenPipeError:
        return 0
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return _refused(
            f"{where}{error.strerror or error}. Check the path, permissions and free space.", words
        )
    except KeyboardInterrupt:
        return 130


def _refused(message: str, words: list[str], printed: bool = False) -> int:
    if not printed:
        print(f"savefold: {printable(message)}", file=sys.stderr)
    if "--json" in words:
        print_json({"error": message})
    return 2
