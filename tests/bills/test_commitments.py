"""Reservations and savings plans, as each provider bills them."""

import json
from datetime import datetime, timedelta

import pytest

from harness.exports import DAY, MACHINE, as_csv, days, row
from harness.office import note
from savefold import analyse
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle

COVERED = {"PricingCategory": "Committed", "CommitmentDiscountType": "Plan", "ResourceId": "i-2"}
BOUGHT = {"ChargeCategory": "Purchase", "ChargeDescription": "Plan", "EffectiveCost": 0}
ON_DEMAND = days("2026-09-01", 30, EffectiveCost=100)


def outcome(rows):
    """The total, the yearly cost, and the yearly cost of the use that a commitment is proposed for."""
    packet = analyse({"bill.csv": as_csv(rows)})
    offered = sum(each.lines_cost for each in packet.proposals if each.kind == "compute-commitment")
    assert sum(packet.baseline.by_month.values()) == pytest.approx(float(packet.baseline.total))
    return pytest.approx((float(packet.baseline.total), packet.baseline.yearly_cost, offered), abs=1)


@pytest.mark.parametrize(
    "paid",
    [
        [],
        [row("2026-09-01", DAY, 65_700, ChargeFrequency="One-Time", **BOUGHT)],
        [row("2026-09-01", timedelta(1095), 65_700, ChargeFrequency="One-Time", **BOUGHT)],
        days("2026-09-01", 30, cost=60, ChargeFrequency="Recurring", **BOUGHT),
    ],
    ids=["before", "with no term", "for three years", "day by day"],
)
def test_a_commitment_costs_a_year_what_is_used_and_unused_whenever_it_was_paid(paid):
    used = days("2026-09-01", 30, cost=0, EffectiveCost=50, CommitmentDiscountStatus="Used", **COVERED)
    unused = days("2026-09-01", 30, cost=0, EffectiveCost=10, CommitmentDiscountStatus="Unused", **COVERED)
    billed = 3000 + sum(each["BilledCost"] for each in paid)
    assert outcome(ON_DEMAND + used + unused + paid) == (billed, 36_500 + 21_900, 36_500)


def test_a_purchase_whose_use_the_export_does_not_show_is_spread_over_its_term():
    paid = row("2026-09-01", timedelta(1096), 90_000, ChargeFrequency="One-Time", **BOUGHT)
    assert outcome([*ON_DEMAND, paid]) == (93_000, 66_500, 36_500)


def test_a_fee_with_a_blank_effective_cost_counts_as_billed():
    used = days("2026-09-01", 30, cost=0, EffectiveCost=50, **COVERED)
    fee = days("2026-09-01", 30, cost=10, ChargeFrequency="Recurring", **BOUGHT | {"EffectiveCost": ""})
    assert outcome(ON_DEMAND + used + fee) == (3300, 36_500 + 18_250 + 3650, 36_500)


def test_a_commitment_bought_before_exports_had_an_amortised_cost_counts_once():
    bought = {"ChargeCategory": "Purchase", "ChargeFrequency": "One-Time", **COVERED}
    august = [*days("2026-08-01", 31), row("2026-08-01", timedelta(1096), 54_750, **bought)]
    september = ON_DEMAND + days("2026-09-01", 30, cost=0, EffectiveCost=50, **COVERED)
    packet = analyse({"08.csv": as_csv(august), "09.csv": as_csv(september)})
    assert packet.baseline.yearly_cost == pytest.approx(36_500 + 18_250, abs=1)


def test_no_line_joins_the_amortised_costs_of_a_confidential_export_to_anothers():
    files = {
        f"{name}.csv": as_csv(
            days("2026-09-01", 30, cost=0, EffectiveCost=cost, BillingAccountId=name, **COVERED)
        )
        for name, cost in (("open", 50), ("secret", 7))
    }
    files["costs.md"] = note("costs", file="secret.csv", confidential=True).encode()
    lines = read_baseline(read_bundle("p", files)).lines
    assert sorted(line.amount for line in lines if line.source.file == "open.csv") == [-1500, 1500]
    alone = read_baseline(read_bundle("p", {"open.csv": files["open.csv"]})).lines
    assert [line.id for line in lines if line.source.file == "open.csv"] == [line.id for line in alone]


def report(kind, cost, count, length=DAY, **columns):
    starts = (datetime(2026, 9, 1) + at * DAY for at in range(count))
    return [
        {
            "line_item_line_item_type": kind,
            "line_item_usage_start_date": start,
            "line_item_usage_end_date": start + length,
            "line_item_product_code": "AmazonEC2",
            "line_item_line_item_description": MACHINE,
            "line_item_unblended_cost": cost,
            **columns,
        }
        for start in starts
    ]


def test_a_savings_plan_in_the_aws_report_counts_once():
    commitment = {"savings_plan_total_commitment_to_date": 60, "savings_plan_used_commitment": 50}
    rows = [
        *report("Usage", 100, 30),
        *report("SavingsPlanCoveredUsage", 70, 30, savings_plan_savings_plan_effective_cost=50),
        *report("SavingsPlanNegation", -70, 30),
        *report("SavingsPlanRecurringFee", 30, 30, **commitment),
        *report("SavingsPlanUpfrontFee", 32_850, 1),
    ]
    assert outcome(rows) == (3000 + 900 + 32_850, 36_500 + 21_900, 36_500)


@pytest.mark.parametrize(("count", "unused", "yearly"), [(30, 300, 21_850), (10, 1300, 18_250)])
def test_a_reservations_unused_part_counts_once_its_month_is_over(count, unused, yearly):
    left = {
        "reservation_unused_recurring_fee": unused / 2,
        "reservation_unused_amortized_upfront_fee_for_billing_period": unused / 2,
    }
    rows = [
        *report("Usage", 100, count),
        *report("DiscountedUsage", 0, count, reservation_effective_cost=50),
        *report("RIFee", 900, 1, 30 * DAY, **left),
        *report("Fee", 32_400, 1, reservation_reservation_a_r_n="arn:reserved"),
    ]
    assert outcome(rows) == (100 * count + 900 + 32_400, 36_500 + yearly, 36_500)


def test_use_that_google_credits_to_a_commitment_is_not_offered_another():
    def usage(*credits):
        return [
            {
                "usage_start_time": each["ChargePeriodStart"],
                "service.description": "Compute Engine",
                "sku.description": "N2 Instance Core",
                "usage.amount": 2400,
                "cost": 100,
                "credits": json.dumps(credits),
            }
            for each in ON_DEMAND
        ]

    rows = usage() + usage({"type": "COMMITTED_USAGE_DISCOUNT", "amount": -90})
    assert outcome(rows) == (3300, 40_150, 36_500)
