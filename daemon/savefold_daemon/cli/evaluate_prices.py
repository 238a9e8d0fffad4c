"""`savefold evaluate prices`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from savefold.common.errors import InputError
from savefold.common.words import counted, money, percent
from savefold.prices.contracts import FEWEST_CONTRACTS
from savefold.prices.history import MAX_BYTES, read_history
from savefold.prices.replay import AwardScore, PriceScore, Replay, replay
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.fs import folders
from savefold_daemon.ledger import reference_data

_HEADERS = (
    "Forecast by",
    ">Proposals",
    ">Came in cheaper",
    ">Forecast",
    ">Came true",
    ">Ratio",
    ">In P10-P90",
)
_AWARD_HEADERS = ("Forecast by", ">Mean error", ">Within 10%", ">In P10-P90", ">Brier score")


def prices(
    file: Path | None = None,
    /,
    *,
    minimum: Annotated[float | None, Parameter(validator=validators.Number(gte=0, lte=1e15))] = None,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Forecast each row of a price history from the rows dated before it, and score lines and contracts.

    Args:
        file: A price history. By default, all of the workspace's shared/prices.
        minimum: The least headroom to propose. By default minimum_saving, or 0.1% of each project.
    """
    history = read_history(_files(file, root))
    if history.questions and not len(history.rows):
        raise InputError(history.questions[0].message)
    minimum = config.load(root)[1].minimum_saving if minimum is None else minimum
    result = replay(history, minimum)
    notices = [each.message for each in history.questions] + [each.message for each in history.notices]
    if not result.estimates:
        notices.append(
            "No row has an `estimate`, so there is nothing to score, and the forecasts are uncalibrated. "
            "Add a column with what was estimated before each price was agreed."
        )
    elif result.steps < 2:
        notices.append("All the estimates have one date, so there is nothing earlier to learn from.")
    if json:
        extra = {"minimum_saving": minimum, "left_out": history.left_out, "notices": notices}
        print_json(result.model_dump(mode="json") | extra)
    else:
        _show(result, minimum)
        for reason, count in history.left_out.items():
            say(f"Left out: {counted(count, 'row')}, each of which {reason}.")
        for notice in notices:
            say(notice)
    return 0 if result.estimates else 1


def _files(file: Path | None, root: Path) -> dict[str, bytes]:
    if file:
        return {str(file): folders.read_named(file, MAX_BYTES, str(file))}
    files = {
        name: data for name, data in reference_data.read(root).items() if name.startswith("shared/prices/")
    }
    if not files:
        cure = "Put one there, or name a file: `savefold evaluate prices FILE`."
        raise InputError("there is no price history", cure, file=str(root / "shared" / "prices"))
    return files


def _show(result: Replay, minimum: float | None) -> None:
    if not result.estimates:
        return
    least = "0.1% of their project" if minimum is None else money(minimum)
    say(
        f"Replayed {counted(result.rows, 'agreed price')} from {result.first} to {result.last} in "
        f"{counted(result.steps, 'step')}, scoring forecast headroom of at least {least}."
    )
    for each in result.results:
        rows = [_row("Price reference", each.reference), _row("Median rule", each.median_rule)]
        print_table(_HEADERS, rows, f"In {each.currency}" if each.currency else "")
        if whole := each.whole_contracts:
            rows = [_award_row("Outlook", whole.outlook), _award_row("The estimate", whole.engineer)]
            print_table(_AWARD_HEADERS, rows, f"The awards of {counted(whole.contracts, 'whole contract')}")
        else:
            say(f"No contract is scored: an outlook needs {FEWEST_CONTRACTS} earlier ones with estimates.")


def _award_row(name: str, score: AwardScore) -> tuple[str, ...]:
    inside = "-" if score.coverage is None else percent(score.coverage)
    return name, percent(score.mean_error), percent(score.within_tenth), inside, f"{score.brier:.3f}"


def _row(name: str, score: PriceScore) -> tuple[str, ...]:
    cheaper, inside = ("-" if share is None else percent(share) for share in (score.hit_rate, score.coverage))
    ratio = "-" if score.forecast_to_outcome is None else f"{score.forecast_to_outcome:.2f}"
    return name, f"{score.proposals:,}", cheaper, money(score.forecast), money(score.came_true), ratio, inside
