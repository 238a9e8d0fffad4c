"""Settles which rows are lines, and checks them against the totals that the table prints."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

from savefold.baseline.labels import add_on, is_plain_total, is_total, own_words, says, starts
from savefold.baseline.reading import Ambiguous, exact, listed
from savefold.baseline.rows import Rows
from savefold.baseline.subtotals import Subtotals, Sums
from savefold.baseline.sums import close


@dataclass
class Outcome:
    sums: Sums
    out: dict[int, str]
    """Rows that are left out for another reason than being a total."""
    gaps: dict[int, float] = field(default_factory=dict)
    """Each printed total that does not match, with the sum that it should be."""
    confirmed: bool = False
    """Some printed total equals all the lines."""


class Totals:
    """Runs the search for subtotals again whenever the words, or a printed total, overturn a row."""

    def __init__(self, rows: Rows, kept: set[int]) -> None:
        self.rows, self.finder = rows, Subtotals(rows)
        self.kept = set(kept)
        self.out: dict[int, str] = {}
        self.notices: list[str] = []

    def settle(self) -> Outcome:
        finder, rows = self.finder, self.rows
        if not finder.labelled and not finder.suspects:
            return Outcome(Sums(), {})
        if len(finder.suspects) < 5000:
            parts = [at for at in finder.suspects - self.kept if starts(rows.name(at), "of_which")]
            self.out |= dict.fromkeys(parts, "part of the row above")
        sums = finder.solve(set(self.out), self.kept)
        summaries = finder.summaries(sums) - self.kept
        self.out |= dict.fromkeys(summaries, "restates a section")
        outcome = self._outcome(None if summaries else sums)
        outcome = self._footer(outcome)
        outcome = self._credits(outcome)
        outcome = self._uncounted_products(outcome)
        outcome = self._doubts(outcome)
        self._report(outcome)
        return outcome

    def _value(self, at: int) -> float:
        return self.finder.values[at] or 0

    def _outcome(
        self, sums: Sums | None = None, out: set[int] | None = None, kept: set[int] | None = None
    ) -> Outcome:
        """The rows as they read with some more of them left out or kept."""
        left = self.out | dict.fromkeys(out or (), "total")
        sums = sums or self.finder.solve(set(left), self.kept | (kept or set()))
        skipped = {*left, *self.rows.left, *sums.runs, *sums.unmatched}
        counted = [0 if at in skipped else value or 0 for at, value in enumerate(self.finder.values)]
        before = [0.0, *accumulate(counted)]
        printed = sorted({*sums.runs, *sums.unmatched, *(out or ())})
        extras = sorted(at for at, why in left.items() if why.endswith("on top of the lines"))
        edges = sorted({0, *printed, *self.rows.left})
        outcome = Outcome(sums, left)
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
            recent = sum(self._value(row) for row in left if previous < row < at)
            ways = [before[-1], before[at] + sum(added), before[-1] + sum(map(self._value, extras))]
            if place and (recent or since):
                ways += [self._value(previous) + since + sign * recent for sign in (1, -1)]
                ways.append(self._value(previous) + since + sum(self._value(row) for row in left if row < at))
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

    def _footer(self, outcome: Outcome) -> Outcome:
        """Tax and mark-up below the last line are not lines, nor are figures worked out from the total."""
        rows, finder = self.rows, self.finder
        footer: list[int] = []
        for at in range(len(rows.amounts) - 1, -1, -1):
            if at in rows.left or at in outcome.out:
                continue
            label = rows.label(at)
            printed = at in outcome.sums.runs or at in outcome.sums.unmatched
            special = (
                add_on(label, True)
                or says(label, "derived")
                or says(label, "credit")
                or says(label, "charge")
            )
            unpriced = at in finder.suspects and (finder.priced or special) and len(footer) < 60
            if not (printed or unpriced or (add_on(label) and not rows.codes[at])):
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
                if self._covers_all(at, outcome):
                    closing = at
            elif kind and (closing is not None or is_total(label) or (kind == "tax" and not rows.codes[at])):
                self.out[at], changed = f"{kind} on top of the lines", True
            elif closing is not None and not rows.codes[at] and self._is_aside(at, closing, footer, outcome):
                self.out[at], changed = "stands below the total", True
        return self._outcome() if changed else outcome

    def _covers_all(self, at: int, outcome: Outcome) -> bool:
        run = outcome.sums.runs.get(at)
        if run is None:
            return True
        skipped = {*outcome.out, *self.rows.left, *outcome.sums.runs, *outcome.sums.unmatched}
        return run.last < at and not any(self._value(row) for row in range(run.first) if row not in skipped)

    def _is_aside(self, at: int, closing: int, footer: list[int], outcome: Outcome) -> bool:
        label = self.rows.label(at)
        later = [row for row in footer if row > at and row in self.finder.labelled]
        if any(row not in outcome.gaps and self._value(row) > self._value(closing) for row in later[:1]):
            return False
        if says(label, "derived"):
            return True
        if says(label, "credit") or says(label, "charge"):
            return False
        return (
            (bool(later)
            and later[0] in outcome.sums.unmatched
            and abs(self._value(later[0])) <= abs(self._value(closing)))
            or not (later or says(self.rows.label(closing), "partial"))
        )

    def _credits(self, outcome: Outcome) -> Outcome:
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
                rows.amounts[at] = -(rows.amounts[at] or 0)
                self.notices.append(f"{rows.cite(at)} has no minus sign, but is read as a credit.")
            return other
        for at in credits:
            values[at] = -self._value(at)
        return outcome

    def _uncounted_products(self, outcome: Outcome) -> Outcome:
        """An option has a quantity and a price but no amount, and the printed total leaves it out."""
        options = set(self.rows.computed) - self.kept
        if outcome.gaps and options:
            without = self.out.copy()
            self.out |= dict.fromkeys(options, "no amount, and not in the printed total")
            if len((other := self._outcome()).gaps) < len(outcome.gaps):
                return other
            self.out = without
        return outcome

    def _doubts(self, outcome: Outcome) -> Outcome:
        """Rows that could be either: a printed total decides, or else a person."""
        rows = self.rows
        unsure = {at for at in outcome.gaps if not self._is_surely_total(at, outcome)}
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
        if doubtful and not outcome.confirmed:
            raise self._ask(sorted(doubtful), "could be a line, or the total of the rows beside it")
        return outcome

    def _is_surely_total(self, at: int, outcome: Outcome) -> bool:
        label, value, nearest = self.rows.label(at), self._value(at), outcome.gaps[at]
        if (
            at not in self.finder.labelled | self.finder.nameless
            or is_plain_total(label)
            or says(label, "partial")
        ):
            return True
        if at in self.finder.nameless:
            last = all(
                row in self.rows.left or row in outcome.sums.unmatched or row in outcome.out
                for row in range(at + 1, len(self.rows.amounts))
            )
            largest = max(abs(self._value(row)) for row in range(len(self.rows.amounts)))
            return (last and abs(value) >= largest) or (
                self.finder.priced and abs(nearest - value) < abs(value) / 10
            )
        headings = (self.rows.label(row) for row in range(max(at - 300, 0), at) if row in self.rows.left)
        names_heading = any(own_words(label, "total") & own_words(heading) for heading in headings)
        others = len(self.finder.labelled & set(outcome.sums.runs)) > 1
        return names_heading or others or abs(nearest - value) < abs(value) / 4

    def _ask(self, doubtful: list[int], problem: str) -> Ambiguous:
        names = tuple(self.rows.call(at) for at in doubtful[:200])
        cited = listed([self.rows.cite(at) for at in doubtful], 4)
        options = [("It is a total", {"leave_out": names}), ("It is a line", {"keep": names})]
        return Ambiguous(f"{cited} {problem}. Which is it?", options)

    def _report(self, outcome: Outcome) -> None:
        rows = self.rows
        for at, added in sorted(outcome.gaps.items(), key=lambda gap: -abs(self._value(gap[0])))[:5]:
            printed = self._value(at)
            self.notices.append(
                f"{rows.cite(at)} prints a total of {exact(printed)}, but its rows add up to {exact(added)}. "
                f"The printed total is {exact(abs(added - printed))} too {'low' if printed < added else 'high'}; the rows are used."
            )
        if len(outcome.gaps) > 5:
            self.notices.append(f"{len(outcome.gaps) - 5:,} more printed totals do not match their rows.")
        if aside := [
            at for at, why in sorted(outcome.out.items()) if why not in ("total", "part of the row above")
        ]:
            cited = [f"{rows.cite(at)} {exact(self._value(at))}, {outcome.out[at]}" for at in aside]
            self.notices.append(
                f"not counted: {'; '.join(cited[:8])}. To count a row, name it under `keep` in a `costs` concept."
            )
        if chance := [
            at
            for at in outcome.sums.by_chance
            if at not in outcome.sums.runs and at not in outcome.out and not outcome.confirmed
        ]:
            cited_rows = listed([rows.cite(at) for at in sorted(set(chance))], 4)
            self.notices.append(
                f"{cited_rows} equals the sum of its neighbours, but looks like a line and is counted."
            )
        if guessed := sorted(
            at
            for at in outcome.sums.runs
            if at in self.finder.suspects - self.finder.nameless and not outcome.confirmed
        ):
            self.notices.append(
                f"read as subtotals, since they equal the sum of their neighbours: {listed([rows.cite(at) for at in guessed], 4)}."
            )
