"""A file is compared only with those that it may repeat or continue."""

import pytest

import savefold
from savefold.baseline.series import accounts, members, repeats
from savefold.baseline.series.partners import Clue, Partners

SITES = ("school", "depot", "library", "pool")
MONTHS = ("2026-01", "2026-02", "2026-03")


def counted(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


@pytest.mark.parametrize("meters", [True, False])
def test_sites_that_share_only_their_months_and_a_fee_are_not_compared(monkeypatch, meters):
    compared = counted(monkeypatch, repeats, "compare")
    continued = counted(monkeypatch, accounts._Stream, "continues")
    neighbours = counted(monkeypatch, members._Signs, "add_up")
    header = "Date,Description,Amount" + ",Meter" * meters
    files = {
        f"{site}/{month}.csv": (
            f"{header}\n{month}-15,Fee,15.00{meter}\n{month}-15,Use,10{at}.50{meter}\n".encode()
        )
        for at, site in enumerate(SITES)
        for meter in [f",M100{at}" * meters]
        for month in MONTHS
    }
    assert savefold.read_costs(files).yearly_cost == 12 * 468
    assert not compared and not continued
    assert len(neighbours) < len(files)


def test_partners_share_a_mark_and_stand_on_either_side_of_a_clue():
    partners = Partners(["ab", "Bc", "bc", "D"], [Clue(str.lower, str.istitle)])
    assert [sorted(partners.of(at)) for at in range(4)] == [[1], [0, 2], [1], []]
