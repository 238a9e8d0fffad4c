"""Cloud exports in the forms, layouts and folders in which providers deliver them."""

import gzip
import io
import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import duckdb
import pytest
import xlsxwriter

from harness.exports import DAY, as_csv, as_gzip, days, hours, row
from harness.office import Office, command, note
from savefold import analyse, pipeline, read_costs
from savefold.baseline.billing import unpacking
from savefold.decide.adopt import first_lineage
from savefold.run.inputs import Sources
from savefold.tables.engine import Unreadable, connected
from savefold_daemon.fs import exports

SEPTEMBER = days("2026-09-01", 30)


def read(files):
    baseline = read_costs({name: as_csv(x) if isinstance(x, list) else x for name, x in files.items()})
    assert not baseline.questions
    return baseline


def yearly(*rows):
    return sum(line.cost for line in read({"bill.csv": [x for each in rows for x in each]}).lines)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def parquet(tmp_path, query):
    duckdb.execute(f"COPY ({query}) TO '{tmp_path}/made.parquet'")
    return (tmp_path / "made.parquet").read_bytes()


def workbook(rows):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, cells in enumerate([list(rows[0]), *(each.values() for each in rows)]):
            sheet.write_row(at, 0, list(cells))
    return data.getvalue()


def test_every_form_of_one_export_gives_the_same_line(tmp_path):
    rows = days("2026-09-01", 30, cost=1.125)
    (tmp_path / "bill.csv").write_bytes(plain := as_csv(rows))
    forms = {
        "bill.csv": plain,
        "it's [1]*.csv.gz": as_gzip(rows),
        "bill.zip": zipped({"bill.csv": plain}),
        "bill.parquet": parquet(tmp_path, f"FROM '{tmp_path}/bill.csv'"),
        "bill.xlsx": workbook(rows),
        "commas.csv": as_csv(rows, ";").replace(b"1.125", b"1,125").replace(b"11.25", b"11,25"),
        "titled.csv": b"Our bill\n\n" + plain + b"Total,,,,,,,,,,,,,33.75,\n",
        "wide.csv": plain.decode().encode("utf-16"),
    }
    found = {
        name: [(x.id, x.amount, round(x.cost)) for x in read({name: d}).lines] for name, d in forms.items()
    }
    assert list(found.values()) == [[(found["bill.csv"][0][0], Decimal("33.75"), 411)]] * len(forms)


@pytest.mark.parametrize(
    ("file", "total", "currency"),
    [
        ("months/cloud/aws-cur.csv", "1.6823086974", "USD"),
        ("months/cloud/azure-ea.csv", "1.26136926505726", "CAD"),
        ("months/cloud/oracle.csv", "2.5235893254", "USD"),
        ("tables/focus_sample.csv", "20.52022672899", "USD"),
    ],
)
def test_real_exports_give_their_totals_and_recur(data, file, total, currency):
    baseline = read({"bill.csv": (data / file).read_bytes()})
    assert abs(baseline.total - Decimal(total)) < 1e-11
    assert (baseline.currency, set(baseline.totals)) == (currency, {"yearly"})


def test_the_second_version_of_the_aws_report_is_read_with_its_map_of_tags(tmp_path):
    data = parquet(
        tmp_path,
        """SELECT DATE '2026-09-01' + range::INT AS line_item_usage_start_date,
            2.5 AS line_item_unblended_cost, 'Usage' AS line_item_line_item_type,
            'AmazonEC2' AS line_item_product_code,
            'm5.large Instance Hour' AS line_item_line_item_description,
            MAP {'user_team': 'shop', 'user_environment': 'dev'} AS resource_tags FROM range(10)""",
    )
    (line,) = read({"cur-00001.snappy.parquet": data}).lines
    assert (line.amount, line.attributes["environment"], line.attributes["provider"]) == (25, "dev", "AWS")


def test_googles_nested_export_is_read_net_of_its_credits(tmp_path):
    data = parquet(
        tmp_path,
        """SELECT TIMESTAMPTZ '2026-09-01 07:00:00Z' + to_days(range::INT) AS usage_start_time, 10.0 AS cost,
            'EUR' AS currency, {description: 'Compute Engine'} AS service, {description: 'N2 Core'} AS sku,
            [{name: 'Sustained use', amount: -1.5}, {name: 'Trial', amount: -0.5}] AS credits,
            [{key: 'team', value: 'shop'}, {key: 'env', value: 'test'}] AS labels FROM range(10)""",
    )
    baseline = read({"000000000000.parquet": data})
    assert (baseline.total, baseline.currency, baseline.lines[0].attributes["environment"]) == (
        80,
        "EUR",
        "test",
    )


def test_googles_lines_of_json_are_read_though_a_row_leaves_out_what_is_empty():
    def line(day, **more):
        known = {
            "service": {"description": "Compute Engine"},
            "cost": 10,
            "currency": "EUR",
            "it's": {'"': 1},
        }
        return json.dumps({"usage_start_time": f"2026-09-0{day} 07:00:00 UTC", **known, **more}) + "\n"

    credited = line(2, credits=[{"amount": -2}], project={"labels": [{"key": "env", "value": "dev"}]})
    files = {
        "000000000000.json": (line(1, project=None) + credited).encode(),
        "000000000001.json.gz": gzip.compress(line(1, project={"id": "shop"}).encode()),
    }
    found = {x.attributes.get("environment"): x.amount for x in read(files).lines}
    assert found == {None: 20, "dev": 8}
    (question,) = read_costs({"bill.json": (line(1) + credited[:-9]).encode()}).questions
    assert "a row is cut short" in question.message


def test_a_large_packed_export_is_read_as_it_is_unpacked_and_its_damage_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_HELD_BYTES", 0)
    whole = as_gzip(SEPTEMBER * 200)
    for data, shown in ((whole, "600,000.00"), (whole[:-20], "cannot be unpacked")):
        (tmp_path / "bill.csv.gz").write_bytes(data)
        assert shown in command("inspect", tmp_path)[1]


def test_a_parquet_file_that_is_no_export_is_an_ordinary_table(tmp_path):
    data = parquet(tmp_path, "FROM (VALUES ('Sand', 100.5), ('Stone', 200)) AS t(description, amount)")
    assert read({"costs.parquet": data}).total == Decimal("300.5")


@pytest.mark.parametrize(
    "tags",
    [
        '{"team": "a", "user:Environment": "dev"}',
        '{"stage": "other", "env": "dev"}',
        '"team": "a","env": "dev"',
        '[{"key": "team", "value": "a"}, {"key": "environment", "value": "dev"}]',
        '[{"Value": "dev", "Key": "Environment"}]',
        "[{'key': 'env', 'value': 'dev'}]",
        "[{key=env, value=dev}]",
        "team=a;env=dev",
    ],
)
def test_tags_name_the_environment_in_any_shape(tags):
    (line,) = read({"bill.csv": days("2026-09-01", 2, Tags=tags)}).lines
    assert line.attributes["environment"] == "dev"


def test_a_month_delivered_again_a_day_longer_replaces_the_first():
    assert read({"a.csv": SEPTEMBER[:9], "b.csv": SEPTEMBER[:10]}).total == 1000


@pytest.mark.parametrize(
    ("names", "second"),
    [
        (("x-00001.csv", "x-00002.csv"), {}),
        (("part_0_0001.csv", "part_1_0001.csv"), {}),
        (("01/0001000001234567.csv", "02/0001000001234999.csv"), {}),
        (("shop.csv", "office.csv"), {"SubAccountId": "222"}),
        (("a.csv", "b.csv"), {"ResourceId": "i-2"}),
    ],
)
def test_parts_and_other_accounts_add_up(names, second):
    assert read({names[0]: SEPTEMBER, names[1]: days("2026-09-01", 30, cost=50, **second)}).total == 4500


@pytest.mark.parametrize(
    "names", [("x-00001.csv", "x-00001.csv.gz"), ("a/0001000001234567.csv", "b/0001000001234567.csv")]
)
def test_a_part_that_stands_twice_counts_once(names):
    assert (
        read({name: as_gzip(SEPTEMBER) if name.endswith("gz") else SEPTEMBER for name in names}).total == 3000
    )


def test_one_notice_says_how_a_series_of_exports_was_grouped():
    (notice,) = read({"a.csv": SEPTEMBER, "b.csv": days("2026-10-01", 31)}).notices
    assert notice.message == "The billing rows of 2 exports are grouped into 1 line, by `BilledCost`."


def test_numbered_month_to_date_files_are_no_parts():
    assert read({f"export_00{count}.csv": SEPTEMBER[:count] for count in (1, 2, 3)}).total == 300


def test_a_last_day_that_is_delivered_in_part_does_not_lower_the_run_rate():
    assert yearly(hours("2026-09-01", 4, lambda moment: 10)[: 3 * 24 + 2]) == pytest.approx(87_600)


def test_an_export_needs_only_its_costs_and_dates_and_may_be_said_not_to_recur():
    once = note("costs", file="bill.csv", recurs="once").encode()
    assert read({"bill.csv": b"BilledCost,ChargePeriodStart\n5,2026-09-01\n", "how.md": once}).totals == {
        "once": 5
    }


def test_the_parts_in_one_zip_add_up():
    parts = {
        "x-00001.csv": as_csv(SEPTEMBER),
        "x-00002.csv": as_csv(days("2026-09-01", 30, ResourceId="i-2")),
    }
    assert read({"bill.zip": zipped(parts)}).total == 6000


def manifest(*keys, name="reportKeys"):
    return json.dumps({name: [f"bucket/prefix/{key}" for key in keys]}).encode()


def test_the_manifest_chooses_among_versions_that_cover_the_same_days():
    month = "cur/20260901-20261001"
    files = {
        f"{month}/zzz/cur-00001.csv.gz": as_gzip(SEPTEMBER),
        f"{month}/zzz/cur-Manifest.json": manifest(f"{month}/zzz/cur-00001.csv.gz"),
        f"{month}/aaa/cur-00001.csv.gz": as_gzip(days("2026-09-01", 30, cost=90)),
        f"{month}/cur-Manifest.json": manifest(f"{month}/aaa/cur-00001.csv.gz"),
        "cur/20260801-20260901/bbb/cur-00001.csv.gz": as_gzip(days("2026-08-01", 31)),
    }
    assert read(files).total == 2700 + 3100
    # While a newer version is on its way, the last whole one counts.
    coming = [f"{month}/aaa/cur-0000{part}.csv.gz" for part in (1, 2)]
    assert read(files | {f"{month}/cur-Manifest.json": manifest(*coming)}).total == 3000 + 3100


def test_a_part_left_over_from_an_overwritten_delivery_does_not_count():
    parts = [f"data/BILLING_PERIOD=2026-09/cur-0000{part}.csv.gz" for part in (1, 2)]
    listed = {"metadata/BILLING_PERIOD=2026-09/cur-Manifest.json": manifest(parts[0], name="dataFiles")}
    assert read(dict.fromkeys(parts, as_gzip(SEPTEMBER)) | listed).total == 3000


def test_of_azures_runs_the_one_submitted_last_counts():
    files = {}
    for run, cost, day in (("f1", 100, 1), ("a2", 80, 2)):
        part = f"20260901-20260930/{run}/part_0_0001.csv"
        said = {"blobs": [{"blobName": part}], "runInfo": {"submittedTime": f"2026-10-0{day}T05:00:00Z"}}
        files[part] = days("2026-09-01", 30, cost=cost)
        files[f"20260901-20260930/{run}/manifest.json"] = json.dumps(said).encode()
    assert read(files).total == 2400


def test_a_delivery_that_lacks_a_part_is_asked_about():
    files = {
        "cur-00001.csv": as_csv(SEPTEMBER),
        "cur-Manifest.json": manifest("cur-00001.csv", "cur-00002.csv"),
    }
    (question,) = read_costs(files).questions
    assert "cur-00002.csv" in question.message


@pytest.mark.parametrize("stray", [{"cost": -5, "ChargeClass": "Correction"}, {"cost": 0.38}])
@pytest.mark.parametrize("length", [DAY, 31 * DAY])
def test_a_row_for_the_month_before_does_not_stretch_the_period(stray, length):
    assert yearly(SEPTEMBER, [row("2026-08-01", length, **stray)]) == pytest.approx(36_500, abs=6)


@pytest.mark.parametrize("length", [DAY, 30 * DAY])
def test_a_monthly_fee_counts_twelve_times_beside_three_days_of_usage(length):
    fee = {"ChargeCategory": "Purchase", "ChargeFrequency": "Recurring", "ChargeDescription": "Support"}
    assert yearly(SEPTEMBER[:3], [row("2026-09-01", length, 3000, **fee)]) == pytest.approx(72_500)
    tax = row("2026-09-01", length, 25, **fee | {"ChargeCategory": "Tax"})
    assert yearly(SEPTEMBER[:3], [row("2026-09-01", length, 3000, **fee), tax]) == pytest.approx(72_800)


def test_a_month_long_row_for_an_unused_commitment_does_not_stretch_five_days():
    unused = row("2026-09-01", 30 * DAY, 10, CommitmentDiscountStatus="Unused")
    assert yearly(SEPTEMBER[:5], [unused]) == pytest.approx(36_620)


@pytest.mark.parametrize("frequency", ["One-Time", ""])
@pytest.mark.parametrize(
    ("length", "words"), [(timedelta(1096), "Plan"), (DAY, "Plan, 3 years, all upfront")]
)
def test_a_purchase_for_three_years_is_spread_over_them(frequency, length, words):
    terms = {"ChargeCategory": "Purchase", "ChargeFrequency": frequency, "ChargeDescription": words}
    assert yearly(SEPTEMBER, [row("2026-09-01", length, 90_000, **terms)]) == pytest.approx(66_500)


@pytest.mark.parametrize("odd", [{"BillingAccountId": "PAYER"}, {"ServiceProviderName": "A seller"}])
def test_a_respelt_account_or_a_marketplaces_seller_gets_no_run_rate_of_its_own(odd):
    assert yearly(SEPTEMBER, [row("2026-09-09", cost=300, **odd)]) == pytest.approx(40_150)


def test_each_provider_is_scaled_by_its_own_days():
    assert yearly(SEPTEMBER, days("2026-07-02", 91, ProviderName="Microsoft")) == pytest.approx(73_000)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("bill.csv", lambda data: data.replace(b",100,", b",lots,", 1), "row 2 has 'lots'"),
        ("bill.csv", lambda data: data[:-90], "row 31"),
        ("bill.csv.gz", lambda data: gzip.compress(data * 99)[:-20], "cannot be unpacked"),
        ("bill.csv.gz", lambda data: gzip.compress(data + b"\n" * 70_000_000), "too large when unpacked"),
        ("bill.parquet", lambda data: b"PAR1\n" + data, "cannot be read as Parquet"),
    ],
)
def test_a_damaged_export_is_a_question_that_names_the_cause(name, damage, cause):
    (question,) = read_costs({name: damage(as_csv(SEPTEMBER))}).questions
    assert cause in question.message


def test_a_meter_in_two_exports_is_still_known_by_the_ids_of_stored_runs():
    months = {"a.csv": ("2026-08-01", 31), "b.csv": ("2026-09-01", 30)}
    files = {name: as_csv(days(*when, environment="dev")) for name, when in months.items()}
    evidence = pipeline.read(Sources("two", files))
    known = first_lineage(evidence, ()).lines
    assert {known.meant_by(id) for id in ("line-8f493a3a13", "line-83ed9d4447")} == set(
        evidence.baseline.by_id
    )


def test_duckdb_opens_no_other_file_and_keeps_its_settings(tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    with connected(io.BytesIO(b"a\n1\n")) as connection:
        for query in (f"FROM '{tmp_path}/other.csv'", "SET enable_external_access = true"):
            with pytest.raises(Unreadable, match=r"disabled|locked"):
                connection.execute(query)


def proposal(rows, kind, **facts):
    files = {"bill.csv": as_csv(rows), "project.md": note("project", stage="operating", facts=facts).encode()}
    return next((each for each in analyse(files).proposals if each.kind == kind), None)


def at_work(moment):
    return moment.weekday() < 5 and 7 <= moment.hour < 19


def test_a_commitment_is_sized_from_the_hourly_floor_unless_a_person_says_otherwise():
    rows = hours("2026-09-01", 28, lambda moment: 30 if moment.hour < 12 else 10)
    assert "steady_share is 50% by the bill" in proposal(rows, "compute-commitment").workings
    stated = proposal(rows, "compute-commitment", steady_share={"m5.large": "20%"})
    assert "= 0.2 x" in stated.workings
    assert not proposal(hours("2026-09-01", 28, lambda moment: 30 * at_work(moment)), "compute-commitment")
    assert not proposal(rows[: 5 * 24], "compute-commitment")


def test_off_hours_running_is_seen_in_the_export():
    always = hours("2026-09-01", 14, lambda moment: 10, environment="dev")
    assert "test_hours_running is 168 by the bill" in proposal(always, "off-hours").workings
    assert proposal(days("2026-09-01", 14, cost=240, environment="dev"), "off-hours")
    assert not proposal(hours("2026-09-01", 14, lambda x: 10 * at_work(x), environment="dev"), "off-hours")
    assert not proposal(always, "off-hours", test_hours_running=50)


def test_a_proposal_lists_its_resources_in_the_packet_and_as_text_in_a_csv(tmp_path):
    office = Office(tmp_path)
    named = {"ResourceId": "=cmd()", "SubAccountId": "222", "environment": "dev"}
    rows = days("2026-09-01", 30, cost=72, environment="dev") + days("2026-09-01", 30, cost=24, **named)
    office.write("bundles/cloud/bill.csv", as_csv(rows))
    office.run()
    (offered,) = [each for each in office.proposals("cloud") if each["kind"] == "off-hours"]
    listed = [(each["account"], each["resource"], each["billed"]) for each in offered["resources"]]
    assert listed == [("111", "i-1", 2160), ("222", "=cmd()", 720)]
    assert sum(each["saving"] for each in offered["resources"]) == pytest.approx(offered["saving"]["p50"])
    assert office.judge(offered) == "promoted"
    assert '"222","","\'=cmd()"' in (tmp_path / f"outbox/cloud/resources/{offered['id']}.csv").read_text()


def test_each_file_is_read_once_and_its_summary_serves_a_replay(tmp_path, monkeypatch):
    office, real, seen = Office(tmp_path), exports.summarise, []
    monkeypatch.setattr(exports, "summarise", lambda name, *rest: seen.append(name) or real(name, *rest))
    first = office.write("bundles/cloud/it's [09]*.csv", as_csv(SEPTEMBER))
    office.run()
    first.rename(first.with_name("2026-09.csv"))
    office.write("bundles/cloud/2026-10.csv.gz", as_gzip(days("2026-10-01", 31, SubAccountId="222")))
    office.run()
    assert (seen, office.packet("cloud")["baseline"]["total"]) == ([first.name, "2026-10.csv.gz"], 6100)
    office.write("bundles/cloud/ours.md", note("costs", file="2026-10.csv.gz", where={"SubAccountId": "222"}))
    office.run()
    assert seen[2:] == ["2026-10.csv.gz"]
    for _ in range(2):
        office.write("bundles/cloud/2026-09.csv", as_csv(SEPTEMBER))
        office.run()
    with closing(sqlite3.connect(tmp_path / ".savefold/ledger.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM cache").fetchone() == (2,)
    assert command("inspect", "cloud", "--root", tmp_path)[0] == 0
    assert len(seen) == 3
    assert command("audit", "--replay", f"cloud/{office.runs('cloud')[0]}", "--root", tmp_path)[0] == 0
    assert command("audit", "--root", tmp_path)[0] == 0
    monkeypatch.setattr("savefold_daemon.ledger.cache.code_digest", lambda: "after an upgrade")
    assert command("inspect", "cloud", "--root", tmp_path)[0] == 0
    assert len(seen) == 5


def test_a_project_without_exports_never_loads_duckdb(tmp_path):
    Office(tmp_path).project()
    check = "import sys, savefold_daemon.cli as c; c.main(sys.argv[1:]); assert 'duckdb' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", check, "inspect", tmp_path / "bundles/road"], check=True, capture_output=True
    )


def test_inspect_puts_no_sum_of_several_exports_under_one_of_them(tmp_path):
    for month in ("2026-09", "2026-10"):
        (tmp_path / f"{month}.csv").write_bytes(as_csv(days(f"{month}-01", 30)))
    files, _, lines = command("inspect", tmp_path)[1].partition("Lines that add up over several files")
    assert "6,000.00" in lines
    assert "6,000.00" not in files
