"""Random edits, verdicts and restarts, held against the promotion rules. Every pass is a fresh start.

A and B are alternatives on one line. C is on another, and needs a rationale.
"""

import tempfile
from typing import NamedTuple

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from harness.office import HEADER, Office, measure

LINE = {"A": "x", "B": "x", "C": "y"}
GROUP = {"A": "AB", "B": "AB", "C": "C"}
NOTES = {
    "a": measure("A", "x"),
    "b": measure("B", "x", excludes="a"),
    "c": measure("C", "y", irreversible=True),
}


class Step(NamedTuple):
    decision: str
    title: str
    age: int
    """How many versions of the proposal ago."""
    expert: str
    reasoned: bool
    edit: str
    """The line that is edited in the same pass, if any."""


steps = st.builds(
    Step,
    st.sampled_from(["approved", "approved", "approved", "rejected", "deferred", "revise"]),
    st.sampled_from("ABC"),
    st.sampled_from([0, 0, 0, 1]),
    st.sampled_from(["first", "second"]),
    st.booleans(),
    st.sampled_from(["", "", "", "x", "y", "z"]),
)


class History:
    def __init__(self, root):
        self.office, self.prices = Office(root), dict.fromkeys("xyz", 100)
        self.issued = {}  # id -> its title, and its line's price when it was issued
        self.verdicts = []  # (file, id, step)
        self.ever_promoted = set()
        self.save()
        self.run()

    def save(self):
        rows = "".join(
            f"{line},Item {line},10,t,{price},{10 * price}\n" for line, price in self.prices.items()
        )
        self.office.project(costs=HEADER + rows, **NOTES)

    def run(self):
        self.office.run()
        for proposal in self.office.proposals():
            self.issued.setdefault(proposal["id"], (proposal["title"], self.prices[LINE[proposal["title"]]]))

    def current(self, id):
        title, price = self.issued[id]
        return self.prices[LINE[title]] == price

    def agreed(self, id):
        """By each expert's last words on all versions of the proposal. No edit is enough to lapse one."""
        title, approvals, last = self.issued[id][0], {}, {}
        for file, about, step in self.verdicts:
            if step.title != title or (word := self.office.word(file)) == "refused":
                continue
            last[step.expert] = step.decision
            if step.decision != "approved":
                approvals[step.expert] = False
            elif about == id and word != "stale":
                approvals[step.expert] = step.reasoned or title != "C"
        return any(approvals.values()) and "rejected" not in last.values()

    def rivals(self, id, promoted):
        return [
            other for other in promoted if other != id and self.issued[other][0] in GROUP[self.issued[id][0]]
        ]

    def take(self, step):
        ids = [id for id, (title, _) in self.issued.items() if title == step.title]
        id, before = ids[max(len(ids) - 1 - step.age, 0)], self.office.promoted()
        if step.edit:
            self.prices[step.edit] += 1
            self.save()
        # The time makes each verdict differ from the ones before, so that none is a copy.
        at = f"2027-01-01T00:{len(self.verdicts):02d}:00Z"
        file = self.office.drop(id, step.decision, step.expert, rationale="Why." * step.reasoned, at=at)
        self.verdicts.append((file, id, step))
        self.run()

        promoted = self.office.promoted()
        assert promoted == sorted(proposal["id"] for proposal in self.office.proposals(state="approved"))
        for each in promoted:
            assert self.agreed(each)
            assert not self.rivals(each, promoted)
            assert each in self.ever_promoted or self.current(each)
        for each in self.issued:
            if (
                self.agreed(each)
                and (self.current(each) or each in before)
                and not self.rivals(each, promoted)
            ):
                assert each in promoted
        if self.office.word(file) in ("stale", "refused"):
            assert step.decision == "approved"
            assert id not in before
            assert not self.current(id) or self.rivals(id, before + promoted)
        self.ever_promoted.update(promoted)


@settings(max_examples=8, phases=[Phase.generate])
@given(st.lists(steps, min_size=8, max_size=14))
def test_no_promotion_breaks_a_rule_and_none_is_missing(steps):
    with tempfile.TemporaryDirectory() as root:
        history = History(root)
        for step in steps:
            history.take(step)
        assert history.office.run() == []
