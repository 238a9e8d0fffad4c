"""Synthetic cloud exports in the FOCUS format."""

import csv
import gzip
import io
import json
from datetime import datetime, timedelta
from pathlib import Path

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
MACHINE = "$0.10 per On Demand Linux m5.large Instance Hour"


def row(start, length=DAY, cost=100, environment="prod", **columns):
    start = datetime.fromisoformat(start) if isinstance(start, str) else start
    month = start.replace(day=1, hour=0)
    return {
        "BillingAccountId": "payer",
        "BillingCurrency": "USD",
        "BillingPeriodStart": f"{month:%Y-%m-%dT%H:%M:%SZ}",
        "ChargePeriodStart": f"{start:%Y-%m-%dT%H:%M:%SZ}",
        "ChargePeriodEnd": f"{start + length:%Y-%m-%dT%H:%M:%SZ}",
        "ChargeCategory": "Usage",
        "ChargeDescription": MACHINE,
        "ProviderName": "AWS",
        "ServiceName": "Amazon Elastic Compute Cloud",
        "SubAccountId": "111",
        "ResourceId": "i-1",
        "PricingQuantity": round(cost * 10, 6),
        "PricingUnit": "Hours",
        "BilledCost": cost,
        "Tags": json.dumps({"environment": environment}),
        **columns,
    }


def days(first, count, **columns):
    return [row(datetime.fromisoformat(first) + at * DAY, **columns) for at in range(count)]


def hours(first, count, cost_at, **columns):
    """`cost_at` gives the cost of the hour that starts at a moment. An hour without cost has no row."""
    moments = (datetime.fromisoformat(first) + at * HOUR for at in range(count * 24))
    return [row(moment, HOUR, cost_at(moment), **columns) for moment in moments if cost_at(moment)]


def as_csv(rows, separator=","):
    text = io.StringIO()
    names = list({name: None for each in rows for name in each})
    writer = csv.DictWriter(text, names, delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_gzip(rows):
    return gzip.compress(as_csv(rows), mtime=0)


def write_large(path: Path, rows: int, month="2026-09", hours=720):
    """Hourly rows of 400 items in 12 accounts, about 600 bytes each as CSV. The suffix gives the format."""
    import duckdb

    resources = -(-rows // 720)
    query = f"""
        SELECT 'payer-1234567890' AS BillingAccountId, 'USD' AS BillingCurrency,
            TIMESTAMP '{month}-01' AS BillingPeriodStart,
            TIMESTAMP '{month}-01' + INTERVAL 1 MONTH AS BillingPeriodEnd,
            TIMESTAMP '{month}-01' + to_hours(hour) AS ChargePeriodStart,
            TIMESTAMP '{month}-01' + to_hours(hour + 1) AS ChargePeriodEnd,
            'Usage' AS ChargeCategory, 'Usage-Based' AS ChargeFrequency, 'Standard' AS PricingCategory,
            CASE WHEN item % 4 = 0 THEN 'On Demand Linux m' || item || '.large Instance Hour'
                ELSE 'Requests in tier ' || item || ' of a managed service' END AS ChargeDescription,
            'AWS' AS ProviderName, 'Amazon Web Services, Inc.' AS PublisherName,
            'Amazon Web Services, Inc.' AS InvoiceIssuerName,
            'Managed Service ' || item % 20 AS ServiceName, 'Compute' AS ServiceCategory,
            'SKU' || upper(md5(item::VARCHAR)[:13]) AS SkuId, md5(item::VARCHAR) || '.PRICE' AS SkuPriceId,
            'us-east-' || item % 2 AS RegionId, 'US East (N. Virginia)' AS RegionName,
            (100000000000 + resource % 12)::VARCHAR AS SubAccountId,
            'Team ' || resource % 12 AS SubAccountName,
            'arn:aws:service:us-east-1:100000000000:thing/' || md5(resource::VARCHAR) AS ResourceId,
            quantity AS PricingQuantity, if(item % 4 = 0, 'Hours', 'Requests') AS PricingUnit,
            quantity AS ConsumedQuantity, round(quantity * 0.0416, 10) AS BilledCost,
            round(quantity * 0.0416, 10) AS EffectiveCost, round(quantity * 0.05, 10) AS ListCost,
            '{{"application": "app-' || resource % 97 || '", "environment": "'
                || ['prod', 'prod', 'dev'][1 + item % 3] || '", "business_unit": "retail"}}' AS Tags
        FROM (
            SELECT *, resource % 400 AS item, (1 + hash(resource, hour) % 4000 / 1000)::DOUBLE AS quantity
            FROM (SELECT range // {resources} AS hour, range % {resources} AS resource FROM range({rows}))
            WHERE hour < {hours}
        )
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"COPY ({query}) TO '{path}'")
    return path
