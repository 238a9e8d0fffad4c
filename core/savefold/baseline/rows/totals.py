"""Settles which rows are lines, and checks them against the totals that the table prints."""

from bisect import bisect_left
from decimal import Decimal
from itertools import accumulate

from savefold.baseline.labels import add_on, is_plain_total, is_total, own_words, says, starts
from savefold.baseline.reading import Ambiguous
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.outcome import CheckedTotals, notices_on_totals
from savefold.baseline.rows.subtotals import Subtotals, Sums
from savefold.baseline.rows.summaries import summary_rows
from savefold.baseline.rows.sums import close


class TotalsCheck:
    """Runs the search for subtotals again whenever the words, or a printed total, overturn a row."""

    def __init__(self, rows: Rows, kept: set[int]) -> None:
        self.rows, self.finder = rows, Subtotals(rows)
        self.kept = set(kept)
        self.out: dict[int, str] = {}
        self.notices: list[str] = []

    def settle(self) -> CheckedTotals:
        finder, rows = self.finder, self.rows
        if not (finder.labelled or finder.suspects or finder.nameless or finder.chapters):
            return CheckedTotals(Sums(), {})
        if len(finder.suspects) < 5000:
            parts = [at for at in finder.suspects - self.kept if starts(rows.name(at), "of_which")]
            self.out |= dict.fromkeys(parts, "part of the row above")
        sums = finder.solve(set(self.out), self.kept)
        # A row with a quantity and a price is a total only where the arithmetic agrees.
        if priced := {
            at
            for at in sums.unmatched
            if at in finder.ones and rows.prices[at] and not is_plain_total(rows.name(at))
        }:
            self.kept |= priced
            sums = finder.solve(set(self.out), self.kept)
        summaries = summary_rows(finder, sums) - self.kept
        self.out |= dict.fromkeys(summaries, "restates a section")
        outcome = self._outcome(None if summaries else sums)
        outcome = self._footer(outcome)
        outcome = self._credits(outcome)
        outcome = self._uncounted_products(outcome)
        outcome = self._doubts(outcome)
        self._check_multiple(outcome)
        self.notices += notices_on_totals(self.finder, outcome)
        return outcome

    def _value(self, at: int) -> float:
        return self.finder.values[at] or 0

    def _outcome(
        self, sums: Sums | None = None, out: set[int] | None = None, kept: set[int] | None = None
    ) -> CheckedTotals:
        """The rows as they read with some more of them left out or kept."""
        left = self.out | dict.fromkeys(out or (), "total")
        sums = sums or self.finder.solve(set(left), self.kept | (kept or set()))
        outcome = CheckedTotals(sums, left)
        skipped = outcome.skipped(self.rows)
        counted = [0 if at in skipped else value or 0 for at, value in enumerate(self.finder.values)]
        before = [0.0, *accumulate(counted)]
        printed = sorted({*sums.runs, *sums.unmatched, *(out or ())})
        aside = (
            [0.0, *accumulate(self._value(at) if at in left else 0 for at in range(len(counted)))]
            if sums.unmatched or out
            else []
        )
        extras = sorted(at for at, why in left.items() if why.endswith("on top of the lines"))
        edges = sorted({0, *printed, *self.rows.left})
        count = sum(map(bool, counted))

        def fits(at: int, added: float) -> bool:
            return close(self._value(at), added, count, self.finder.step)

        outcome.confirmed = any(fits(at, before[-1]) for at in printed)
        restated = {round(self._value(at), 2) for at in sums.runs}
        for at in [*sums.unmatched, *(out or ())]:
            place = bisect_left(printed, at)
            previous = printed[place - 1] if place else 0
            since = before[at] - before[previous]
            added = [self._value(row) for row in extras if row < at]
            recent = aside[at] - aside[min(previous + 1, at)]
            ways = [before[-1], before[at] + sum(added), before[-1] + sum(map(self._value, extras))]
            if place and (recent or since):
                ways += [self._value(previous) + since + sign * recent for sign in (1, -1)]
                ways.append(self._value(previous) + since + aside[at])
            repeats = place and not since and fits(at, self._value(previous))
            if (
                not repeats
                and not any(fits(at, way) for way in ways)
                and round(self._value(at), 2) not in restated
            ):
                start = bisect_left(edges, at)
                sums_near = [before[at], since, before[at] - before[edges[max(start - 1, 0)]]]
                if not since:  # It may head its rows.
                    ends = (*edges[start + 1 : start + 30], len(counted))
                    sums_near += [before[edge] - before[at] for edge in ends]
                outcome.gaps[at] = min(
                    filter(None, sums_near), key=lambda added: abs(added - self._value(at)), default=0
                )
        return outcome

    def _footer(self, outcome: CheckedTotals) -> CheckedTotals:
        """Tax and mark-up below the last line are not lines, nor are figures worked out from the total."""
        rows, finder = self.rows, self.finder
        footer: list[int] = []
        for at in range(len(rows.amounts) - 1, -1, -1):
            if at in rows.left or at in outcome.out:
                continue
            label = rows.label(at)
            printed = at in outcome.sums.runs or at in outcome.sums.unmatched[-70:]
            special = (
                add_on(label, True)
                or says(label, "derived")
                or says(label, "credit")
                or says(label, "charge")
            )
            unpriced = at in finder.suspects and (finder.priced or special)
            if len(footer) > 60 or not (printed or unpriced or (add_on(label) and not rows.codes[at])):
                break
            footer.insert(0, at)
        closing, changed = None, False
        for at in footer:
            label, run = rows.label(at), outcome.sums.runs.get(at)
            kind = add_on(label, closing is not None or (is_total(label) and "%" in label))
            if at in self.kept:
                continue
            if run or (
                at in outcome.sums.unmatched
                and not kind
                and (is_total(label) or not label or closing is None)
            ):
                if changed and at not in finder.labelled:
                    self.out[at] = "total"  # It includes what is now left out, so it would match no more.
                if self._covers_all(at, outcome):
                    closing = at
            elif kind and (closing is not None or is_total(label) or (kind == "tax" and not rows.codes[at])):
                self.out[at], changed = f"{kind} on top of the lines", True
            elif closing is not None and not rows.codes[at] and self._is_aside(at, closing, footer, outcome):
                self.out[at], changed = "stands below the total", True
        return self._outcome() if changed else outcome

    def _covers_all(self, at: int, outcome: CheckedTotals) -> bool:
        run = outcome.sums.runs.get(at)
        if run is None:
            return True
        skipped = outcome.skipped(self.rows)
        return run.last < at and not any(self._value(row) for row in range(run.first) if row not in skipped)

    def _is_aside(self, at: int, closing: int, footer: list[int], outcome: CheckedTotals) -> bool:
        label = self.rows.label(at)
        later = [row for row in footer if row > at and row in self.finder.labelled]
        if any(row not in outcome.gaps and self._value(row) > self._value(closing) for row in later[:1]):
            return False
        since = sum(self._value(row) for row in range(closing, at) if row == closing or row in self.out)
        if says(label, "derived") or (
            at > closing + 1 and close(self._value(at), since, 3, self.finder.step)
        ):
            return True
        if says(label, "credit") or says(label, "charge"):
            return False
        if later:
            return later[0] in outcome.sums.unmatched and self._value(later[0]) <= self._value(closing)
        return not says(self.rows.label(closing), "partial")

    def _credits(self, outcome: CheckedTotals) -> CheckedTotals:
        """A discount is often printed without its minus sign."""
        rows, values = self.rows, self.finder.values
        counted = self.finder.suspects - {*outcome.out, *outcome.sums.runs}
        if len(counted) > 500:
            return outcome
        credits = [at for at in sorted(counted) if self._value(at) > 0 and says(rows.label(at), "credit")]
        if not credits:
            return outcome
        for at in credits:
            values[at] = -self._value(at)
        other = self._outcome()
        last_total = max(outcome.sums.runs, default=len(values))
        if len(other.gaps) < len(outcome.gaps) or (
            not other.gaps and credits[0] > last_total and outcome.sums.runs[last_total].last < last_total
        ):
            for at in credits:
                rows.amounts[at] = -(rows.amounts[at] or Decimal(0))
                self.notices.append(f"{rows.cite(at)} has no minus sign, but is read as a credit.")
            return other
        for at in credits:
            values[at] = -self._value(at)
        return outcome

    def _uncounted_products(self, outcome: CheckedTotals) -> CheckedTotals:
        """An option has a quantity and a price but no amount, and the printed total leaves it out."""
        options = set(self.rows.computed) - self.kept
        if outcome.gaps and options:
            without = self.out.copy()
            self.out |= dict.fromkeys(options, "no amount, and not in the printed total")
            if len((other := self._outcome()).gaps) < len(outcome.gaps):
                return other
            self.out = without
        return outcome

    def _doubts(self, outcome: CheckedTotals) -> CheckedTotals:
        """Rows that could be either: a printed total decides, or else a person."""
        rows = self.rows
        unsure = self._unsure(outcome)
        if unsure:
            other = self._outcome(kept=unsure)
            others_gaps = len(outcome.gaps) - len(unsure)
            if (other.confirmed and not outcome.confirmed) or len(other.gaps) < others_gaps:
                self.kept |= unsure
                outcome = other
            elif not outcome.confirmed:
                if asked := sorted(at for at in unsure if rows.label(at) and not rows.codes[at]):
                    raise self._ask(asked, "has the words of a total, but is not the sum of its neighbours")
                self.kept |= unsure
                outcome = other
                self.notices += [
                    f"{rows.cite(at)} is counted as a line: it is no sum of its neighbours."
                    for at in sorted(unsure)[:5]
                ]
        doubtful = set(outcome.sums.doubtful) - self.kept - set(outcome.sums.runs)
        unlabelled = set(outcome.sums.runs) - self.finder.labelled
        if outcome.gaps:
            for out, kept in ((doubtful, set()), (set(outcome.sums.by_chance), set()), (set(), unlabelled)):
                if (out or kept) and (
                    other := self._outcome(out=out, kept=kept)
                ).confirmed > outcome.confirmed:
                    return other
            # A numbered row that equals all those above is a line after all, if the printed total counts it.
            numbered = {at for at in unlabelled if rows.codes[at]}
            if numbered and (other := self._outcome(kept=numbered)).confirmed and not other.gaps:
                return other
        if doubtful and not outcome.confirmed:
            raise self._ask(sorted(doubtful), "could be a line, or the total of the rows beside it")
        return outcome

    def _unsure(self, outcome: CheckedTotals) -> set[int]:
        """The unmatched totals that may be lines after all, such as `Total cleaning service`."""
        rows, finder = self.rows, self.finder
        if not outcome.gaps:
            return set()
        skipped = outcome.skipped(rows)
        last = next((at for at in range(len(rows.amounts) - 1, -1, -1) if at not in skipped), -1)
        largest = max(map(abs, filter(None, finder.values)), default=0)
        usual = len(finder.labelled & outcome.sums.runs.keys()) > 1
        headings = set().union(*(own_words(rows.label(at)) for at in list(rows.left)[:2000]))
        unsure = set()
        for at, nearest in outcome.gaps.items():
            label, value = rows.label(at), abs(self._value(at))
            off = abs(abs(nearest) - value)
            if at in finder.nameless:
                sure = (at > last and value >= largest) or (finder.priced and off < value / 10)
            else:
                plain = at not in finder.labelled or is_plain_total(label) or says(label, "partial")
                sure = plain or usual or off < value / 4 or bool(own_words(label, "total") & headings)
                if rows.codes[at] and not plain:  # `Sub-base, total depth 300` has the word in passing.
                    words = rows.name(at).split() or [""]
                    sure = sure and (is_total(words[0]) or is_total(words[-1]))
            if not sure:
                unsure.add(at)
        return unsure

    def _check_multiple(self, outcome: CheckedTotals) -> None:
        """Rows that add up to just twice the printed total hold subtotals that were not found."""
        last = max(outcome.gaps, default=None)
        if last is None or outcome.confirmed:
            return
        printed, added = self._value(last), outcome.gaps[last]
        for times in (2, 3, 4):
            if close(printed * times, added, 10, self.finder.step):
                raise Ambiguous(
                    f"its rows add up to {times} times the total in {self.rows.cite(last)}, so some "
                    "of them seem "
                    "to repeat others. Name those under `leave_out` in a `costs` concept, or confirm "
                    "the rows.",
                    [("The rows are right, and the total is wrong", {"leave_out": (self.rows.call(last),)})],
                )

    def _ask(self, doubtful: list[int], problem: str) -> Ambiguous:
        names = tuple(self.rows.call(at) for at in doubtful[:200])
        cited = self.rows.cited(doubtful)
        options = [("It is a total", {"leave_out": names}), ("It is a line", {"keep": names})]
        return Ambiguous(f"{cited} {problem}. Which is it?", options)
