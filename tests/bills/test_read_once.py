"""A bill is read once, and a new month leaves what is stored of the others alone."""

import gc
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace

import pytest

from harness.office import command, note
from harness.payments import payments, write_payments
from savefold.baseline.read import read_baseline
from savefold.baseline.sources.result import FileReader
from savefold.baseline.sources.stored import _StoredRows
from savefold.bundle.read import read_bundle
from savefold.common.cache import Cache
from savefold.common.collector import collector_paused
from savefold_daemon.ledger import runs
from savefold_daemon.ledger.database import connect
from tests.baseline.test_reports import HOURS, page


class Kept(Cache):
    def __init__(self):
        self.entries = {}

    def get(self, kind, file, data, recipe, make):
        self.entries[data, recipe] = self.entries.get((data, recipe)) or make()
        return self.entries[data, recipe]


@pytest.fixture
def files_read(monkeypatch):
    seen, read = [], FileReader._read

    def noted(reader, *arguments):
        seen.extend([reader.file] * (not reader.file.endswith(".md")))
        return read(reader, *arguments)

    monkeypatch.setattr(FileReader, "_read", noted)
    return seen


def deliver(office, month, count=20, suffix="csv"):
    write_payments(office.root / f"bundles/p/{month}.{suffix}", payments(count, month))


def sql(office, query, *values):
    with closing(sqlite3.connect(office.root / ".savefold/ledger.sqlite")) as db, db:
        return db.execute(query, values).fetchall()


def test_bills_from_the_cache_are_the_bills_as_they_were_read(files_read):
    rows = (
        "1,01/02/2026,Acme,Gas,2.50,m3,4,10.00\n1,13/02/2026,,Rent,,,,7\n,,Bolt,Rent,,,,7\n,,,Total,,,,24\n"
    )
    text = (
        f"Invoice no 4711, in EUR\n\nCode,Date,Supplier,Description,Quantity,Unit,Unit price,Amount\n{rows}"
    )
    bundle = read_bundle("p", {"02.csv": text.encode(), "03.csv": text.replace("/02/", "/03/").encode()})
    cached = replace(bundle, cache=Kept())
    fresh, _, again = (read_baseline(each) for each in (bundle, cached, cached))
    assert len(files_read) == 4 and fresh.total == 48
    assert repr((again, again.rows)) == repr((fresh, fresh.rows))


def test_stored_rows_are_freed_at_once_and_do_not_wait_for_the_collector():
    """It counts objects and not bytes, so a worker would hold the arrays of many runs."""

    def held():
        return list(map(type, gc.get_objects())).count(_StoredRows)

    files = {f"2026-0{month}.csv": b"Description,Amount\nGas,10\nRent,7\n" for month in (1, 2)}
    bundle = replace(read_bundle("p", files), cache=Kept())
    read_baseline(bundle)
    with collector_paused():
        baseline = read_baseline(bundle)
        in_use = held()
        del baseline
        assert held() == in_use - len(files)


def test_a_reports_tables_are_tried_once_and_count_when_nothing_else_does(office, files_read):
    office.project()
    office.write("bundles/road/minutes.html", page(HOURS, "The new fence costs NOK 40 000."))
    office.run()
    first = office.packet()["baseline"]
    office.write("bundles/road/diary.md", "A new note.")
    office.run()
    assert files_read.count("minutes.html") == 1 and office.packet()["baseline"] == first
    assert [notice["file"] for notice in first["notices"]] == ["minutes.html"]
    (office.root / "bundles/road/costs.csv").unlink()
    office.run()
    assert office.packet()["baseline"]["total"] == 435


def test_only_what_has_changed_is_read_and_only_todays_files_are_kept(office, files_read):
    def run():
        files_read.clear()
        office.run()
        return sorted(files_read)

    deliver(office, "2026-01")
    deliver(office, "2026-02", suffix="xlsx")
    assert run() == ["2026-01.csv", "2026-02.xlsx"]
    for count in (20, 25):
        deliver(office, "2026-03", count)
        assert run() == ["2026-03.csv"]
    total = office.packet("p")["baseline"]["total"]
    office.write("bundles/p/scale.md", note("costs", file="*", scale=1000))
    assert len(run()) == 3 and office.packet("p")["baseline"]["total"] == pytest.approx(1000 * total)
    entries = sql(office, "SELECT file FROM cache")
    assert len(entries) == 3

    sql(office, "UPDATE cache SET data = ? WHERE file = ?", b"torn", *entries[0])
    sql(office, "UPDATE cache SET data = ? WHERE file = ?", zlib.compress(b"other")[:-1], *entries[1])
    deliver(office, "2026-04")
    assert len(run()) == 3 and office.packet("p")["baseline"]["line_count"] == 21 + 21 + 26 + 21
    assert command("audit", "--replay", "--root", office.root)[0] == 0


def test_a_new_month_stores_only_its_own_rows_and_a_decision_follows_a_reworded_row(office):
    def stored():
        with closing(connect(office.root / ".savefold/ledger.sqlite")) as db:
            return set(runs.latest(db, "p").load_inputs(db).lineage_parts)

    for month in ("2026-01", "2026-02"):
        deliver(office, month, 2500)
    office.run()
    before, suspicion = stored(), min(office.proposals("p"), key=lambda each: each["title"])
    office.drop(suspicion, "rejected")
    deliver(office, "2026-03")
    office.run()
    assert len(before) > 3 and len(stored() - before) <= 2
    for path in (office.root / "bundles/p").glob("*.csv"):
        path.write_text(path.read_text().replace(",Department", " of goods,Department"))
    office.run()
    assert [each["id"] for each in office.proposals("p", "rejected")] == [suspicion["id"]]
    titles = [each["title"] for each in office.proposals("p")]
    assert len(set(titles)) == len(titles) >= 2 and suspicion["title"] not in titles
