"""`savefold inspect` in shared/prices/ or award/: what is taken from each file."""

from collections.abc import Iterator, Mapping
from datetime import date
from math import isnan
from pathlib import Path
from typing import Any

from savefold.baseline.answers import concept_text
from savefold.baseline.reading import exact
from savefold.common.problems import Question
from savefold.common.words import counted
from savefold.prices.bids.read import Tab
from savefold.prices.bids.tender import PriceInstructions, Tender
from savefold.prices.notes import is_note, read_notes
from savefold.prices.price_file import PriceFile, read_price_file
from savefold_daemon.cli.options import print_json, print_table, say
from savefold_daemon.cli.questions import print_question
from savefold_daemon.fs import folders

_MOST_ROWS = 2_000
_MOST_CONTRACTS = 100


def inspect_prices(folder: Path, path: Path, is_award: bool, json: bool) -> int:
    """`path` is `folder` or lies in it. Notes anywhere in `folder` count."""
    names = [name for name, _ in folders.walk(str(folder)) if (folder / name).is_file()]
    wanted = [name for name in names if (folder / name).is_relative_to(path)]

    def read(name: str) -> bytes:
        return folders.read_named(folder / name, folders.MAX_FILE_BYTES, name)

    notes = read_notes({name: read(name) if is_note(name) else b"" for name in names})
    reports = []
    for name in sorted(name for name in wanted if not is_note(name) and name not in notes.in_doubt):
        costs = notes.about(name)
        found = (PriceFile(), None) if costs.ignore else read_price_file(name, read(name), costs, is_award)
        reports.append(_report(name, costs, *found, with_prices=json or path.is_file()))
    questions = [*notes.questions, *(Question(**each["question"]) for each in reports if each["question"])]
    if json:
        print_json({"files": reports, "questions": [each.model_dump() for each in questions]})
        return int(bool(questions))
    for report in reports:
        _show(report)
    for (text, unit), matched in sorted(notes.matches.items()) if path.is_dir() else ():
        if text != matched.wording:
            say(f"{matched.file}: `{text}` is the same item as `{matched.wording}`, per {unit or 'unit'}.")
    for question in questions:
        print_question(question)
    return int(bool(questions))


def _report(
    name: str, costs: PriceInstructions, read: PriceFile, tab: Tab | None, with_prices: bool
) -> dict[str, Any]:
    remarks = [*(tab.remarks if tab else ()), *(notice.message for notice in read.notices)]
    if costs.ignore:
        remarks.append(f"It is left out, as {costs.concept_file} asks.")
    dated = tab.tenders[0].date if tab and tab.tenders and tab.dated_by else None
    return {
        "file": name,
        "price_count": len(read.rows),
        "contracts": list(map(_contract, tab.tenders)) if tab else [],
        "dated_by": tab.dated_by if tab and dated else None,
        "date_concept": concept_text(costs.but(date=dated)) if dated else None,
        "prices": list(_prices(read)) if with_prices else [],
        "left_out": read.left_out,
        "notices": remarks,
        "question": read.question and read.question.model_dump(),
    }


def _contract(tender: Tender) -> dict[str, Any]:
    return {
        "project": tender.project,
        "date": tender.date and tender.date.isoformat(),
        "currency": tender.currency or None,
        "winner": tender.winner.name,
        "total": float(tender.winner.total),
        "line_count": len(tender.winner.lines),
        "estimate": float(tender.estimate.total) if tender.estimate else None,
        "bids": [
            {"bidder": bid.name, "total": float(bid.total), "standing": tender.standing(bid)}
            for bid in tender.bids
        ],
    }


def _prices(read: PriceFile) -> Iterator[dict[str, Any]]:
    for day, project, spelling, row, quantity, price, estimate in read.rows.tolist():
        place = {"row": row, "date": date.fromordinal(day).isoformat(), "project": read.projects[project]}
        figures = {"quantity": quantity, "price": price, "estimate": None if isnan(estimate) else estimate}
        yield place | read.spellings[spelling]._asdict() | figures


def _show(report: Mapping[str, Any]) -> None:
    if report["question"]:
        return
    contracts = report["contracts"]
    of = f" from {counted(len(contracts), 'contract')}" if contracts else ""
    say(f"\n{report['file']}: {counted(report['price_count'], 'agreed price')}{of}")
    for each in contracts[:_MOST_CONTRACTS]:
        estimate = (
            f"against an estimate of {exact(each['estimate'])}" if each["estimate"] else "with no estimate"
        )
        say(
            f"  {each['project']}, {each['date'] or 'undated'}: {each['winner']} "
            f"at {exact(each['total'])} in "
            f"{counted(each['line_count'], 'line')}, of {counted(len(each['bids']), 'bid')}, {estimate}."
        )
    if report["prices"] and len(contracts) == 1:
        bids = ((bid["bidder"], exact(bid["total"]), bid["standing"]) for bid in contracts[0]["bids"])
        print_table(("Bidder", ">Total", ""), bids)
    if prices := report["prices"][:_MOST_ROWS]:
        named = ["project", "date"] * (len(contracts) != 1) + ["description", "unit"]
        figures = ("quantity", "price", "estimate")
        print_table(
            (">Row", *map(str.title, named), ">Quantity", ">Agreed", ">Estimate"),
            (
                (
                    row["row"],
                    *(row[key] for key in named),
                    *(f"{row[key]:,.10g}" if row[key] else "" for key in figures),
                )
                for row in prices
            ),
        )
    if len(report["prices"]) > _MOST_ROWS or len(contracts) > _MOST_CONTRACTS:
        say("  Only the first are shown. --json has them all.")
    for reason, count in report["left_out"].items():
        say(f"  No unit price: {counted(count, 'row')}, each of which {reason}.")
    for notice in report["notices"]:
        say(f"  {notice}")
    if report["dated_by"]:
        say(f"  Dated by {report['dated_by']}. To correct it, save this beside it as a note:")
        say(f"\n{report['date_concept'].rstrip()}")
