"""Chooses the labelling that agrees with a table's arithmetic and printed totals, or says what to ask."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from savefold.baseline.labels import add_on, is_final_total, is_total
from savefold.baseline.rows import closing, sums, wording
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Claim, Labelling, Labels, Weight, claim
from savefold.baseline.rows.printed import Gap, confirming, explanations, gaps_of
from savefold.baseline.rows.statements import Statement
from savefold.baseline.rows.table import Rows

RULES = (
    wording.no_costs,
    wording.stated_totals,
    wording.unsigned_credits,
    wording.income_and_options,
    wording.second_tables,
    sums.sums_above,
    sums.sums_below,
    wording.totals_in_name_only,
    sums.near_sums_above,
    sums.near_sums_below,
    sums.grand_total,
    closing.summaries,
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
        """Figures in thousands may each be off by five hundred."""
        rounding = self.rows.scale / 2 if self.rows.scale > 1 else 0
        return [
            gap
            for gap in self.gaps
            if abs(gap.excess) > max(abs(gap.printed) * TOLERANCE, rounding * (self.table.size(gap.span) + 1))
        ]

    @property
    def total(self) -> float:
        return round(self.table.above[-1], 2)

    def but(self, labels: Labels) -> "RowReading":
        return RowReading(self.rows, {**self.fixed, **labels}, self.overruled, self.statement)

    def open_claims(self, *weights: Weight) -> Iterator[Claim]:
        """Those that would change a label. A claim about a row that is now no line has lapsed."""
        table, seen = self.table, list[Labels]()
        for each in (*table.claims, *(explanations(table, self.gaps) if self.gaps else ())):
            if each.weight is Weight.LIKELY:  # The printed totals may need its rows as lines after all.
                rows = (at for at in each.labels if at in table.covers or table.kind(at) is not RowKind.TOTAL)
                each = claim(
                    Weight.POSSIBLE,
                    RowKind.LINE,
                    rows if each.covers or RowKind.TOTAL not in each.labels.values() else (),
                )
            labels = {
                at: kind
                for at, kind in each.labels.items()
                if at not in self.fixed
                and self.rows.values[at]
                and (at in table.labels) == (kind is RowKind.LINE)
            }
            if labels and each.weight in weights and labels not in seen:
                seen.append(labels)
                yield each._replace(labels=labels)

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


def choose(trial: RowReading) -> RowChoice:
    for _ in range(_MOST_CHANGES):
        if not trial.gaps:
            break
        # A total that is there only by its likeness must stay one, or its gap would vanish unexplained.
        held = {gap.at: trial.table.kind(gap.at) for gap in trial.gaps if gap.at not in trial.table.covers}
        held = {
            at: kind
            for at, kind in held.items()
            if kind is RowKind.TOTAL and not add_on(trial.rows.label(at))
        }
        claims = islice(trial.open_claims(Weight.DOUBTFUL, Weight.POSSIBLE, Weight.OFFERED), _MOST_TRIALS)
        better = [
            (each, other) for each in claims if (other := trial.but({**held, **each.labels})).mends(trial)
        ]
        backed = [other for each, other in better if each.weight is not Weight.OFFERED]
        best = [other for other in backed if len(other.gaps) == min(len(each.gaps) for each in backed)]
        if len({other.total for other in best}) != 1:
            # However small a gap is, a row that explains it exactly is no rounding.
            ways_out = tuple(each.labels for each, other in better if not other.wide_gaps)
            if gaps := trial.wide_gaps or (trial.gaps if ways_out else []):
                return RowChoice(trial, gaps, ways_out)
            break
        trial = best[0]
    if trial.wide_gaps:
        return RowChoice(trial, trial.wide_gaps)
    for each in islice(trial.open_claims(Weight.DOUBTFUL), _MOST_TRIALS):
        other = trial.but(each.labels)
        refuted = trial.confirmed > other.confirmed or len(other.mismatches) > len(trial.mismatches)
        if not refuted and other.total != trial.total:
            return RowChoice(trial, doubt=each.labels)
    return RowChoice(trial)
