"""Backups, pruning, metrics and traces."""

import http.server
import shutil
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from harness.office import command, measure
from savefold_daemon.ledger.database import connect


def test_a_restored_ledger_keeps_its_decisions_and_catches_up(office, tmp_path):
    office.project()
    office.run()
    office.judge(office.proposal())
    assert command("backup", tmp_path / "copy", "--root", office.root)[0] == 0
    assert command("backup", tmp_path / "copy", "--root", office.root)[0] == 2
    for file in (office.root / "inbox").iterdir():
        file.unlink()
    office.write("bundles/road/gravel.md", measure("Less gravel", "03.1"))
    office.run()
    office.judge(office.proposal("Less gravel"), "rejected")

    shutil.rmtree(office.root / ".savefold")
    shutil.rmtree(office.root / "outbox")
    assert command("restore", tmp_path / "copy", "--root", office.root)[0] == 0
    states = {proposal["title"]: proposal["state"] for proposal in office.packet()["proposals"]}
    assert states == {"Less stone": "approved", "Less gravel": "rejected"}
    assert command("audit", "--root", office.root)[0] == 0


def test_a_restore_loses_nothing(office, tmp_path):
    office.project()
    office.run()
    command("backup", tmp_path / "copy", "--root", office.root)
    assert command("restore", office.write("junk", "x" * 5000), "--root", office.root)[0] == 2
    assert office.run() == []
    assert command("restore", tmp_path / "copy", "--root", office.root)[0] == 0
    assert len(list(office.root.glob(".savefold/replaced-*/ledger.sqlite"))) == 1


def test_old_runs_are_pruned_but_not_those_that_a_verdict_refers_to(office):
    office.settings(keep_runs=2)
    office.project()
    office.run()
    stone, sizes = office.proposal(), []
    office.judge(stone)
    for edit in range(6):
        office.write("bundles/road/gravel.md", measure(f"Less gravel {edit}", "03.1"))
        office.run()
        with closing(connect(office.root / ".savefold/ledger.sqlite")) as db:
            sizes.append(db.execute("SELECT count(*) FROM blobs").fetchone()[0])
    assert [int(run[:5]) for run in office.runs()] == [1, 7, 8]
    assert sizes[-1] == sizes[-3]
    for subject in ((), (stone["id"],), *((f"road/{run}",) for run in office.runs())):
        assert command("audit", *subject, "--root", office.root)[0] == 0


def test_metrics_count_what_happened(office):
    office.project()
    office.run()
    office.judge(office.proposal())
    families = text_string_to_metric_families(command("metrics", "--root", office.root)[1])
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["savefold_proposals", "approved"] == samples["savefold_events_total", "promotion"] == 1
    assert (samples["savefold_events_total", "run"], samples["savefold_degraded",]) == (2, 0)


@pytest.fixture
def collector():
    spans = []

    class Collector(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(
                self.rfile.read(int(self.headers["Content-Length"]))
            )
            spans.extend(
                span for r in request.resource_spans for scope in r.scope_spans for span in scope.spans
            )
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/traces", spans
        server.shutdown()


def test_each_step_is_a_span_once_a_collector_is_set(office, collector):
    endpoint, spans = collector
    office.project()
    office.settings(otlp_endpoint=endpoint)
    office.run()
    assert [span.name for span in spans] == ["read", "propose", "fold", "validate", "review", "run"]
    assert {span.parent_span_id for span in spans[:-1]} == {spans[-1].span_id}


def test_a_collector_on_another_machine_is_refused(office):
    office.settings(otlp_endpoint="https://collector.invalid/v1/traces")
    code, printed = command("check", "--root", office.root)
    assert code == 2
    assert "otlp_endpoint" in printed


def test_without_settings_a_pass_loads_no_tracing_or_model_library_and_opens_no_socket(office):
    office.project()
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print("SOCKET"))
from savefold_daemon.cli import main
main(["run", "--root", sys.argv[1]])
print([name for name in ("opentelemetry", "anthropic") if name in sys.modules])
"""
    environment = {"ANTHROPIC_API_KEY": "dummy"}
    done = subprocess.run(
        [sys.executable, "-c", script, office.root], capture_output=True, text=True, env=environment
    )
    assert done.stdout.endswith("[]\n")
    assert "SOCKET" not in done.stdout
    assert len(office.proposals()) == 1
