"""`savefold inspect`: how a bundle or one file is read."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from savefold.baseline.lines import Account, Baseline, Line
from savefold.baseline.reading import exact
from savefold.baseline.report import baseline_report
from savefold.baseline.series.breakdown import breakdowns, by_month
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.read import Bundle, read_bundle
from savefold.common.errors import InputError
from savefold.common.words import counted, listed
from savefold.library import read_lines
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.cli.questions import print_question
from savefold_daemon.fs import folders
from savefold_daemon.fs.seen import SummaryCache
from savefold_daemon.workspace import SETTINGS_FILE, STATE_DIR

_MOST_ROWS = 2_000


def inspect(path: Path, *, root: Root = HERE, json: Json = False) -> int:
    """Show how a bundle, one cost file or a bid tab is read.

    Args:
        path: A bundle's folder, a project's name in the workspace, one file, or shared/prices.
    """
    path = next((each for each in (path, root / path, root / "bundles" / path) if each.exists()), path)
    for folder in (whole := path.resolve(), *whole.parents) if path.exists() else ():
        is_award = folder.name.casefold() == "award" and "bundles" in folder.parts[-4:-2]
        if is_award or folder.parts[-2:] == ("shared", "prices"):
            from savefold_daemon.cli.inspect_prices import inspect_prices

            return inspect_prices(folder, whole, is_award, json)
    bundle, baseline = _read(path, root)
    if json:
        print_json(baseline_report(bundle, baseline))
    else:
        _show(bundle, baseline)
    return int(bool(bundle.questions or baseline.questions))


def _read(path: Path, root: Path) -> tuple[Bundle, Baseline]:
    """With what is known to the workspace that is named, or else to the one that the bundle lies in."""
    whole = path.resolve()
    around = [folder.parent for folder in whole.parents if folder.name == "bundles"] if root == HERE else []
    for each in (*around, root):
        if any((each / name).exists() for name in (SETTINGS_FILE, STATE_DIR)):
            from savefold_daemon import config
            from savefold_daemon.ledger import headers, lineage
            from savefold_daemon.ledger.cache import cache_in

            workspace = config.load(each)[0]
            with cache_in(workspace) as cache:
                bundle = _bundle(path, cache)
            known = lineage.of(workspace, whole)
            return read_lines(bundle, headers.of(workspace), known.lineage if known else None)
    return read_lines(_bundle(path, None), {}, None)


def _bundle(path: Path, cache: SummaryCache | None) -> Bundle:
    if not path.exists():
        raise InputError(
            "there is no such file or folder", "Give a bundle's folder or a cost file.", file=str(path)
        )
    answers = {} if path.is_dir() else _answers_beside(path)
    folder = folders.read_bundle_or_file(path, cache, answers)
    files = folder.files
    if path.is_dir() or folder.refused:
        return read_bundle(path.resolve().name, files, folder.refused)
    if not answers and path.suffix.lower() == ".md":
        # Asking for a note by name is naming it.
        return replace(read_bundle(path.stem, files), data=(ReadingInstructions(file=path.name),))
    return read_bundle(path.stem, files | answers)


def _answers_beside(path: Path) -> dict[str, bytes]:
    """The `costs` concepts in the file's folder that name it."""
    answers = {}
    for note in sorted(path.parent.glob("*.md")):
        try:
            data = folders.read_file(note, folders.MAX_NOTE_BYTES, path.parent.resolve())[0]
        except (InputError, OSError):
            continue
        for costs in read_bundle("", {note.name: data}).all(ReadingInstructions):
            if Path(costs.file).name.casefold() == path.name.casefold():
                answers[note.name] = data
    return answers


def _show(bundle: Bundle, baseline: Baseline) -> None:
    _show_tables(baseline)
    if baseline.facts:
        rows = [
            (f"{fact.file}:{fact.line}", exact(fact.amount), fact.currency, fact.text)
            for fact in baseline.facts[:50]
        ]
        print_table(("Where", ">Amount", "Currency", "Text"), rows, "Amounts in prose, which are not added")
    _show_spend(baseline)
    _show_totals(baseline)
    for notice in (*bundle.notices, *baseline.notices):
        say(f"Notice: {notice.message}")
    for question in (*bundle.questions, *baseline.questions):
        print_question(question)


def _show_tables(baseline: Baseline) -> None:
    by_table: dict[tuple[str, str | None], list[Line]] = {}
    across_files = []
    for line in baseline.as_read:
        if len({charge.source.file for charge in line.charges}) > 1:
            across_files.append(line)
        else:
            by_table.setdefault((line.source.file, line.source.sheet), []).append(line)
    accounts: dict[tuple[str, str | None], list[Account]] = {}
    for account in baseline.accounts:
        accounts.setdefault((account.file, account.sheet), []).append(account)
    for (file, sheet), found in accounts.items():
        _show_rows(f"{file}, sheet {sheet}" if sheet else file, by_table.pop((file, sheet), []), found)
    if across_files:
        unplaced = [line._replace(source=line.source._replace(row=None)) for line in across_files]
        _show_rows("Lines that add up over several files", unplaced, ())
    if by_table:
        _show_rows("Initiatives", [line for lines in by_table.values() for line in lines], ())


def _show_totals(baseline: Baseline) -> None:
    for per, total in baseline.totals.items():
        in_series = baseline.line_of_row
        count = counted(sum(in_series.get(line.id, line).per == per for line in baseline.as_read), "line")
        amount = " ".join(filter(None, (exact(total), baseline.currency)))
        say(f"Total: {amount} in {count}{', recurring' if per == 'yearly' else ''}")
    if baseline.series and baseline.yearly_cost is not None:
        amount = " ".join(filter(None, (exact(baseline.yearly_cost), baseline.currency)))
        say(f"Yearly cost: {amount}. {baseline.series.method}")
        for name, months in baseline.series.missing.items():
            say(f"Missing{f' for {name}' if name else ''}: {listed(months, most=24)}")


def _show_spend(baseline: Baseline) -> None:
    if baseline.rows:
        lasting = sorted((line for line in baseline.lines if line.charges), key=lambda line: -line.cost)
        rows = [
            (
                line.id,
                line.supplier[:60],
                line.description[:200],
                len(line.charges),
                _amount(line.amount),
                f"{line.cost:,.2f}",
            )
            for line in lasting[:_MOST_ROWS]
        ]
        headers = ("Id", "Supplier", "Description", ">Rows", ">Amount", ">A year")
        print_table(headers, rows, "The series' lines, which measures name")
    if len(months := by_month(baseline)) > 1:
        print_table(
            ("Month", ">Amount"), [(month, f"{amount:,.2f}") for month, amount in months.items()], "By month"
        )
    for name, spends in breakdowns(baseline).items() if baseline.series else ():
        print_table(
            (name.capitalize(), ">Amount", ">A year"),
            [(each.name, f"{each.total:,.2f}", f"{each.yearly_cost or 0:,.2f}") for each in spends],
            f"By {name}",
        )


def _figure(value: Decimal | None) -> str:
    return "" if value is None else f"{value.normalize():,f}"


def _amount(value: Decimal | None) -> str:
    return "" if value is None else f"{value:,.2f}" if not value or abs(value) >= 0.01 else _figure(value)


def _show_rows(title: str, lines: Sequence[Line], accounts: Sequence[Account]) -> None:
    say(title)
    for account in accounts:
        for use in account.columns:
            say(
                f"  {use.role}: column {use.column}{f' ({use.header})' if use.header else ''}, by {use.basis}"
            )
        if account.total_confirmed:
            say("  The lines add up to the printed total.")
        if account.unselected:
            say(f"  `where` passes over {counted(account.unselected, 'row')}.")
    shown = lines[:_MOST_ROWS]
    dated, supplied = any(line.date for line in shown), any(line.supplier for line in shown)
    rows = [
        (
            line.source.row or "",
            line.id,
            *[str(line.date or "")] * dated,
            *[line.supplier[:60]] * supplied,
            line.description[:200],
            _figure(line.quantity),
            line.unit,
            _figure(line.unit_price),
            _amount(line.amount),
        )
        for line in shown
    ]
    parties = ["Date"] * dated + ["Supplier"] * supplied
    if rows:
        print_table(
            (">Row", "Id", *parties, "Description", ">Quantity", "Unit", ">Unit price", ">Amount"), rows
        )
    left = [
        (row.row, row.reason, row.text, _amount(row.amount))
        for account in accounts
        for row in account.left_out
    ]
    if left:
        print_table((">Row", "Left out as", "Text", ">Amount"), left[:_MOST_ROWS])
    if max(len(lines), len(left)) > _MOST_ROWS:
        say(f"Only the first {_MOST_ROWS:,} rows are shown. --json has them all.\n")
