"""Chooses the labelling that agrees with a table's arithmetic and printed totals, or says what to ask."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from savefold.baseline.labels import is_final_total, is_total
from savefold.baseline.rows import closing, near_sums, sums, wording
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, Labels, RowClaim, Weight, claim
from savefold.baseline.rows.likeness import heads_next
from savefold.baseline.rows.printed import Gap, confirming, explanations, gaps_of
from savefold.baseline.rows.statements import Statement
from savefold.baseline.rows.table import Rows

RULES = (
    wording.no_costs,
    wording.payments,
    wording.stated_totals,
    wording.unsigned_credits,
    wording.income_and_options,
    wording.second_tables,
    sums.sums_above,
    sums.sums_below,
    wording.totals_in_name_only,
    near_sums.total_of_totals,
    near_sums.above,
    near_sums.below,
    sums.grand_total,
    closing.summaries,
    closing.tax_on_sections,
    closing.foot,
    closing.after_last_total,
)
TOLERANCE = 0.005
"""A printed total that is off by more than this share of itself is a question."""
_MOST_TRIALS, _MOST_CHANGES = 16, 4


@dataclass(frozen=True, eq=False)
class RowReading:
    """The rules' reading of the rows, once some labels are fixed."""

    rows: Rows
    fixed: Labels
    overruled: Set[int]
    """Printed totals that an answer has set aside."""
    statement: Statement | None

    @cached_property
    def table(self) -> Labelling:
        known = self.statement.labels if self.statement else {}
        table = Labelling(self.rows, self.fixed, {**self.rows.without_money, **known, **self.fixed})
        for rule in (*RULES, self.statement.costs_further_down) if self.statement else RULES:
            table = table.heeding(rule(table))
        return table

    @cached_property
    def confirmed(self) -> bool:
        """Some printed total equals all the lines."""
        statement = self.statement
        if statement and statement.result is not None and not statement.gaps(self.table):
            return True
        return bool(confirming(self.table))

    @cached_property
    def mismatches(self) -> list[Gap]:
        missed = self.statement.gaps(self.table) if self.statement and not self.confirmed else []
        return [*gaps_of(self.table), *missed]

    @cached_property
    def gaps(self) -> list[Gap]:
        """The mismatches that leave the total in doubt. Below a proof, `Total care` may be a line."""
        gaps = [gap for gap in self.mismatches if gap.at not in self.overruled]
        if not self.confirmed:
            return gaps
        proof, label = max(confirming(self.table), default=len(self.rows)), self.rows.label
        below = [gap for gap in gaps if gap.at > proof]
        if not below or is_final_total(label(proof)):
            return []
        return [gap for gap in below if not (is_total(label(proof)) and is_final_total(label(gap.at)))]

    @property
    def wide_gaps(self) -> list[Gap]:
        return [gap for gap in self.gaps if abs(gap.excess) > self._allowance(gap)]

    def _allowance(self, gap: Gap) -> float:
        label, scale = self.rows.label(gap.at), self.rows.scale
        if (
            label
            and not is_total(label)
            and self.table.kind(gap.at) is RowKind.TOTAL
            and not heads_next(self.rows, gap.at, ".")
        ):
            return 0.0  # It may be a line that is close to a sum by chance.
        rounding = scale / 2 * (self.table.size(gap.span) + 1) if scale > 1 else 0
        return max(abs(gap.printed) * TOLERANCE, rounding)

    @property
    def total(self) -> float:
        return round(self.table.above[-1], 2)

    def but(self, labels: Labels) -> "RowReading":
        return RowReading(self.rows, {**self.fixed, **labels}, self.overruled, self.statement)

    def changes(self, *weights: Weight) -> list[RowClaim]:
        """The claims that would change a label. One about a row that is now no line has lapsed."""
        table, found = self.table, list[RowClaim]()
        for each in (*table.claims, *(explanations(table, self.gaps) if self.gaps else ())):
            if each.weight is Weight.LIKELY:  # The printed totals may need its rows as lines after all.
                stated = RowKind.TOTAL in each.labels.values() and not each.covers
                each = claim(Weight.POSSIBLE, RowKind.LINE, () if stated else each.labels)
            free = (at for at in each.labels if at not in self.fixed and self.rows.values[at])
            labels = {
                at: each.labels[at]
                for at in free
                if (at in table.labels) == (each.labels[at] is RowKind.LINE)
            }
            if labels and each.weight in weights and all(labels != other.labels for other in found):
                found.append(RowClaim(each.weight, labels))
            if len(found) == _MOST_TRIALS:
                break
        return found

    def mends(self, other: "RowReading") -> bool:
        """It has fewer gaps, and not merely because it calls the totals lines."""
        still_open = {gap.at for gap in self.mismatches}
        mended = any(gap.at not in still_open and gap.at in self.table.excluded for gap in other.gaps)
        return (mended or self.confirmed > other.confirmed) and len(self.gaps) < len(other.gaps)


@dataclass(frozen=True)
class RowChoice:
    reading: RowReading
    gaps: Sequence[Gap] = ()
    ways_out: tuple[Labels, ...] = ()
    """Changes that would each close the reading's gaps, for a person to choose from."""
    doubt: Labels | None = None
    """Other labels that agree with the printed totals just as well."""


def choose(reading: RowReading) -> RowChoice:
    """Changes labels while the printed totals call for it. What they leave open is for a person."""
    better = _improvements(reading)
    for _ in range(_MOST_CHANGES):
        backed = [other for each, other in better if each.weight is not Weight.OFFERED]
        best = [other for other in backed if len(other.gaps) == min(len(each.gaps) for each in backed)]
        if len({other.total for other in best}) != 1:
            break
        reading, better = best[0], _improvements(best[0])
    ways_out = tuple(each.labels for each, other in better if not other.wide_gaps)
    # However small a gap is, a row that explains it exactly is no rounding.
    if gaps := reading.wide_gaps or (reading.gaps if ways_out else []):
        return RowChoice(reading, gaps, ways_out)
    for each in reading.changes(Weight.DOUBTFUL):
        other = reading.but(each.labels)
        refuted = reading.confirmed > other.confirmed or len(other.mismatches) > len(reading.mismatches)
        if not refuted and other.total != reading.total:
            return RowChoice(reading, doubt=each.labels)
    return RowChoice(reading)


def _improvements(reading: RowReading) -> list[tuple[RowClaim, RowReading]]:
    # A row that is a total only by its likeness must stay one, or its gap would vanish unexplained.
    held = {gap.at: RowKind.TOTAL for gap in reading.gaps if reading.table.kind(gap.at) is RowKind.TOTAL}
    changes = reading.changes(Weight.DOUBTFUL, Weight.POSSIBLE, Weight.OFFERED) if reading.gaps else []
    tried = ((each, reading.but({**held, **each.labels})) for each in changes)
    return [(each, other) for each, other in tried if other.mends(reading)]
