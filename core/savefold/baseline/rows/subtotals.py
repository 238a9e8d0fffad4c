"""Tells lines from the rows that only repeat their money: subtotals and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from savefold.baseline.labels import is_plain_total, is_total, mentions, says
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.likeness import has_own_code, looks_apart
from savefold.baseline.rows.sums import SummedRows, close, is_sharp, sweep


@dataclass
class Sums:
    """One way to read the rows."""

    runs: dict[int, SummedRows] = field(default_factory=dict)
    """Rows that add up others."""
    unmatched: list[int] = field(default_factory=list)
    """Printed totals that no run of lines adds up to."""
    by_chance: list[int] = field(default_factory=list)
    """Lines that happen to equal a sum."""
    doubtful: list[int] = field(default_factory=list)
    """Rows, counted here, that may as well be totals."""


class Subtotals:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.loose = {at for at in rows.loose if at not in rows.left}
        alone = len(self._stands_alone)
        self.priced = len(self.loose) < len(rows.amounts) - len(rows.left) or alone > len(self.loose) / 2
        self.ones = {at for at, quantity in enumerate(rows.quantities) if quantity == 1} - rows.left.keys()
        """Estimating programs print a chapter as one of itself, at the price of its total."""
        self.labelled = self._labelled()
        self.suspects = self.loose - self._stands_alone - self.labelled
        nameless = {
            at for at in self.loose - self.labelled if not rows.descriptions[at] and not rows.codes[at]
        }
        nameless = {at for at in nameless if at in self.suspects or not rows.label(at)}
        nameless -= {
            at for at in nameless if says(rows.label(at), "charge") or says(rows.label(at), "credit")
        }
        self.nameless = nameless if len(nameless) < len(rows.amounts) - len(rows.left) else set()

    @cached_property
    def _stands_alone(self) -> set[int]:
        """A quantity, a unit, a date or an invoice number marks a row as a line of its own."""
        rows = self.rows
        marks = [rows.texts(role) for role in ("date", "reference") if role in rows.roles]
        columns: list[Sequence[object]] = [rows.quantities, rows.units, *marks]
        return {at for column in columns for at in self.loose if column[at]}

    def _labelled(self) -> set[int]:
        rows = self.rows
        if len(self.loose) + len(rows.wrong) < 500:
            looked_at = {*self.loose, *rows.wrong, *range(len(rows.amounts))[-1:]}
        else:
            columns = [column for column in rows.grid.columns if not column.numeric or column.index == 0]
            looked_at = {at for column in columns for at in mentions(rows.pick(column.texts), "total")}
        found, wrong = set(), set(rows.wrong)
        ones = sorted(at for at in self.ones if not rows.units[at] and not rows.codes[at])
        looked_at.update(ones[at] for at in mentions([rows.descriptions[at] for at in ones], "total"))
        for at in looked_at - set(rows.left):
            label = rows.label(at)
            if not is_total(label):
                continue
            if at in self.loose and at not in self._stands_alone:
                found.add(at)
            elif at in self.loose or at in wrong:
                # `Total Gas Ltd` has a date and an invoice number. A total may still carry a summed quantity.
                dated = any(char.isdigit() for role in ("date", "reference") for char in self._text(role, at))
                if is_plain_total(rows.name(at)) or not (dated or rows.units[at] or rows.prices[at]):
                    found.add(at)
            elif at in self.ones and not rows.codes[at] and (not rows.units[at] or is_plain_total(label)):
                found.add(at)
        return found

    def _text(self, role: str, at: int) -> str:
        column = self.rows.roles.get(role)
        return column.texts[self.rows.chosen[at]] if column else ""

    @cached_property
    def chapters(self) -> set[int]:
        codes = self.rows.codes
        return {
            at
            for at in self.ones
            if codes[at] and "".join(codes[at + 1 : at + 2]).startswith(f"{codes[at].rstrip('.')}.")
        }

    @cached_property
    def values(self) -> list[float | None]:
        return [None if amount is None else float(amount) for amount in self.rows.amounts]

    @cached_property
    def step(self) -> float:
        """What the amounts seem to be rounded to."""
        shown = [value for value in self.values[:300] if value]
        return next((step for step in (1e6, 1e3, 1) if not any(value % step for value in shown)), 0.01)

    def solve(self, out: set[int], kept: set[int]) -> Sums:
        """`out` and `kept` are rows that have been settled one way or the other."""
        sums = Sums()
        totals = (self.labelled | self.nameless) - kept - out
        suspects = self.suspects - kept - out - totals
        if not (totals or suspects or self.chapters):
            return sums
        values = self.values.copy()
        for at in (*out, *self.rows.left):
            values[at] = None
        self._parents(values, totals, suspects, sums, self.chapters - kept - out)
        if sums.runs:  # Now that codes are known to nest, one row may be a whole group.
            self._parents(values, totals, suspects, sums, set())
        heads_rows = suspects or any(values[min(totals, default=0) + 1 :])
        for upwards in (True, False) if heads_rows else (False,):
            self._runs(values, totals, suspects, upwards, sums)
        self._near_misses(values, totals, suspects, sums)
        sums.unmatched = sorted(
            {*sums.unmatched, *(at for at in totals if at not in sums.runs and values[at])}
        )
        sums.runs.update({at: SummedRows(0, at, at) for at in totals & self.labelled if not self.values[at]})
        return sums

    def _parents(
        self, values: list[float | None], totals: set[int], suspects: set[int], sums: Sums, chapters: set[int]
    ) -> None:
        """Row `2` heads the rows `2.1` and `2.2`, and row `300` those of `310` and `320`."""
        codes = self.rows.codes
        for at in sorted(
            (at for at in suspects | chapters if codes[at] and at + 1 < len(codes)), reverse=True
        ):
            code = codes[at].rstrip(".")
            dotted = re.sub(r"(\.0+)+$", "", code)
            following = next(filter(None, codes[at + 1 : at + 4]), "")
            stems = [
                stem for stem in (f"{dotted}.", f"{code}-", code.rstrip("0")) if following.startswith(stem)
            ]
            if not stems or not stems[0] or following == codes[at]:
                continue
            end = at + 1
            while end < len(codes) and (not codes[end] or codes[end].startswith(stems[0])):
                end += 1
            below = [value for row in range(at + 1, end) if (value := values[row]) and row not in totals]
            coded = [values[row] or 0 for row in range(at + 1, end) if codes[row] and row not in totals]
            value, certain = values[at] or 0, stems[0][-1] in ".-"
            counts_on = (
                code.isdecimal()
                and codes[at - 1].isdecimal()
                and int(codes[at - 1][:18]) + 1 == int(code[:18])
            )
            if any(close(value, sum(each), len(each), self.step) for each in (below, coded)):
                if not certain and (counts_on or (len(below) < 2 and not sums.runs)):
                    continue
                sums.runs[at] = SummedRows(len(below), at + 1, end - 1)
            elif at in chapters:
                continue
            elif certain and below and (self.priced or abs(sum(below) - value) < abs(value) / 20):
                sums.unmatched.append(at)
            else:
                sums.doubtful += [at] if certain and below and value else []
                continue
            values[at] = None
            suspects.discard(at)

    def _runs(
        self, values: list[float | None], totals: set[int], suspects: set[int], upwards: bool, sums: Sums
    ) -> None:
        def attempt(suspects: set[int], singles: bool) -> dict[int, SummedRows]:
            return sweep(
                values,
                totals,
                suspects,
                upwards=upwards,
                step=self.step,
                singles=singles,
                breaks=self.suspects if self.priced else (),
            )

        def groups(found: dict[int, SummedRows]) -> list[SummedRows]:
            return [run for at, run in found.items() if at in suspects and run.size > 1]

        found = attempt(suspects, True)
        if any(at in suspects and run.size == 1 for at, run in found.items()):
            strict = attempt(suspects, False)
            if not groups(found) or _covered(groups(strict)) > _covered(groups(found)):
                found = strict
        matched = {at: run for at, run in found.items() if at in suspects}
        lines = (
            [value if at not in totals and at not in found else None for at, value in enumerate(values)]
            if matched
            else []
        )
        count = sum(map(bool, lines))
        share = _covered(list(matched.values()), lines) / max(count, 1)
        distinct = len({values[at] for at in matched})
        spans = len({(run.size, run.last if upwards else run.first) for run in groups(found)})
        refused = {at for at, run in matched.items() if not self._convinces(at, run, distinct, spans, share)}
        for at in refused:
            if found[at].size >= count and not has_own_code(self.rows, at, found[at]):
                sums.doubtful.append(at)
            elif found[at].size > 1:
                sums.by_chance.append(at)
        if refused:
            found = attempt(found.keys() - totals - refused, True)
        for at, run in found.items():
            if at not in sums.runs or run.size >= sums.runs[at].size:
                sums.runs[at] = run
            if at in suspects:
                values[at] = None
                suspects.discard(at)

    def _near_misses(
        self, values: list[float | None], totals: set[int], suspects: set[int], sums: Sums
    ) -> None:
        """Among subtotals that have no label, one that is slightly wrong would pass for a lump sum."""
        found = [
            (at, run) for at, run in sums.runs.items() if at in self.suspects and not self.rows.codes[at]
        ]
        if not self.priced or len(found) < 2 or _covered([run for _, run in found]) < len(values) / 3:
            return
        step = 1 if found[0][1].first > found[0][0] else -1
        for at in (at for at in suspects if not self.rows.codes[at]):
            run, row = [], at + step
            while (
                0 <= row < len(values)
                and values[row] is not None
                and row not in totals
                and row not in suspects
            ):
                run.append(values[row] or 0)
                row += step
            if len(run) > 1 and abs(sum(run) - (values[at] or 0)) < abs(sum(run)) / 10:
                sums.doubtful.append(at)

    def _convinces(self, at: int, run: SummedRows, matches: int, groups: int, share: float) -> bool:
        """Whether a row without the word `total` is one, rather than a line that equals a sum by chance.

        The table has `matches` distinct sums, `groups` of several lines, and they cover `share` of it.
        """
        coded, sharp = has_own_code(self.rows, at, run), is_sharp(self.values[at] or 0)
        pattern = (groups >= 2 + coded and share >= 0.5) or (matches > 1 and share == 1 and not coded)
        if run.size == 1:
            return pattern and not coded
        if pattern or looks_apart(self.rows, at, run) or (run.size >= 4 and share == 1):
            return True
        beyond = run.first - 1 if run.first < at else run.last + 1
        whole_section = (
            not 0 <= beyond < len(self.values) or beyond in self.rows.left or beyond in self.labelled
        )
        if self.priced:
            return sharp or whole_section or share >= 0.5
        return sharp and share >= 0.5


def _covered(runs: list[SummedRows], values: list[float | None] | None = None) -> int:
    """How many rows lie in some run, counting only those with a value if values are given."""
    count, done = 0, -1
    for run in sorted(runs, key=lambda run: run.first):
        rows = range(max(run.first, done + 1), run.last + 1)
        count += sum(bool(values[at]) for at in rows) if values else len(rows)
        done = max(done, run.last)
    return count
