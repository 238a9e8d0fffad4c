"""One billing account under the names that its monthly exports give it."""

import pytest

from harness.exports import as_csv, days
from savefold import read_costs

PAYER = "123456789012"


def month(number, account=PAYER, **columns):
    """Each month bills another line, so that only the account can show that they belong together."""
    count = 31 if number == 10 else 30
    rows = days(f"2026-{number:02}-01", count, ChargeDescription=f"Machine {number}", **columns)
    for row in rows:
        del row["BillingAccountId"]
    return [row | {"BillingAccountId": account} for row in rows] if account else rows


def yearly(*months):
    baseline = read_costs({f"{name}.csv": as_csv(rows) for name, rows in zip("abc", months, strict=False)})
    assert not baseline.questions
    return pytest.approx(baseline.yearly_cost)


@pytest.mark.parametrize("accounts", [("", PAYER), (PAYER, ""), (PAYER, "", PAYER)])
def test_an_export_that_gains_or_loses_its_account_column_has_one_run_rate(accounts):
    assert yearly(*(month(at, account) for at, account in enumerate(accounts, 9))) == 36_500


def test_a_month_without_the_column_holds_all_of_its_providers_accounts():
    assert yearly(month(9, "", cost=200), month(10) + month(10, "other")) == 73_000


def test_a_month_without_the_column_is_shared_out_by_sub_account():
    first = month(9, "") + month(9, "", cost=10, SubAccountId="222")
    assert yearly(first, month(10), month(10, "other", cost=10, SubAccountId="222")[:10]) == 40_150


@pytest.mark.parametrize("provider", ["Amazon Web Services, Inc.", "Our reseller"])
def test_a_month_without_a_number_continues_under_a_respelt_provider(provider):
    assert yearly(month(9, "", ProviderName=provider), month(10)) == 36_500


@pytest.mark.parametrize("first", [{"account": ""}, {"ProviderName": "Amazon Web Services"}])
def test_a_month_that_comes_again_under_another_name_counts_once(first):
    assert yearly(month(9, **first)[:20], month(9)) == 36_500


def test_two_providers_in_turn_keep_their_own_run_rates():
    assert yearly(month(9, ""), month(10, "", ProviderName="Microsoft")) == 73_000


@pytest.mark.parametrize(("payer", "provider"), [(PAYER, "AWS"), ("", "AWS"), (PAYER, "Amazon Web Services")])
def test_a_switch_from_the_aws_report_to_focus_has_one_run_rate(payer, provider):
    report = [
        {
            "bill/PayerAccountId": payer,
            "lineItem/UsageStartDate": row["ChargePeriodStart"],
            "lineItem/LineItemType": "Usage",
            "lineItem/ProductCode": "AmazonEC2",
            "lineItem/UnblendedCost": 100,
        }
        for row in month(9)
    ]
    assert yearly(report, month(10, ProviderName=provider)) == 36_500


def test_an_account_without_a_number_beside_one_with_a_number_keeps_its_own_run_rate():
    assert yearly(month(9) + month(10), month(10, "", SubAccountId="222")) == 73_000
