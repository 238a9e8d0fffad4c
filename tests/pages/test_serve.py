"""`savefold serve`, as a process on a port of its own."""

import contextlib
import http.client
import json
import socket
import subprocess
import sys
import time
from urllib.parse import quote, urlsplit

import pytest
from python_calamine import CalamineWorkbook

from harness.office import HEADER, Office, command, measure
from harness.sitting import draft, form_of
from savefold_daemon.publish.heartbeat import heartbeat


class Server:
    def __init__(self, address):
        self.address, parts = address, urlsplit(address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def ask(self, path, method="GET", token=True, **headers):
        if token:
            headers["Authorization"] = f"Bearer {self.token}"
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, headers=headers)
            answer = connection.getresponse()
            return answer.status, answer.read(), answer.headers


@contextlib.contextmanager
def serving(office):
    arguments = [sys.executable, "-m", "savefold_daemon", "serve", "--root", str(office.root), "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().strip())
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("served"))
    office.project()
    office.project("veg å #1")
    office.run()
    with serving(office) as server:
        yield office, server


@pytest.mark.parametrize(
    "path", ["/", "/report.html", "/road/packet.html", "/api/status", "/metrics", "/live/health.html"]
)
def test_nothing_is_served_without_the_token(site, path):
    _, server = site
    assert server.ask(path)[0] == 200
    assert server.ask(f"{path}?token={server.token}", token=False)[0] == 200
    assert server.ask(path, token=False)[0] == 401
    assert server.ask(f"{path}?token=%C3%A5{server.token}", token=False)[0] == 401
    assert server.ask(path, token=False, Cookie=f"savefold-{server.port}=")[0] == 401


def test_the_address_is_on_loopback_and_its_cookie_opens_the_other_pages(site):
    _, server = site
    assert server.address.startswith("http://127.0.0.1:")
    cookie = server.ask(f"/?token={server.token}", token=False)[2]["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert server.ask("/road/packet.md", token=False, Cookie=cookie.split(";")[0])[0] == 200


def test_another_host_name_is_refused_even_with_the_token(site):
    _, server = site
    assert server.ask("/", Host=f"localhost:{server.port}")[0] == 200
    assert server.ask("/", Host=f"pages.example:{server.port}")[0] == 400


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "PATCH"])
def test_it_only_reads(site, method):
    status, body, _ = site[1].ask("/api/projects/road", method)
    assert (status, b"inbox" in body) == (405, True)


def test_only_the_daemons_files_in_the_outbox_are_served(site):
    office, server = site
    private = office.write("private/notes.json", "{}")
    (office.root / "outbox/link.json").symlink_to(private)
    (office.root / "outbox/folder").symlink_to(private.parent)
    office.write("outbox/road/other.html", "<p>")
    paths = ["/../private/notes.json", "/%2e%2e/private/notes.json", f"/{private}", "/link.json"]
    paths += ["/folder/notes.json", "/road/other.html", "/road/", "/%00.json", "/api/projects/.."]
    assert {path: server.ask(path)[0] for path in paths} == dict.fromkeys(paths, 404)


def test_the_api_and_the_metrics_tell_what_the_files_and_the_status_do(site):
    office, server = site

    def get(path):
        return json.loads(server.ask(path)[1])

    assert get("/api/projects/road") == office.packet()
    assert get("/api/projects/veg%20%C3%A5%20%231")["project"] == "veg å #1"
    assert get("/api/status") == office.status()
    assert [row["project"] for row in get("/api/projects")] == ["road", "veg å #1"]
    assert len(get("/api/portfolio")["projects"]) == 2
    assert [run["run"] for run in get("/api/projects/road/runs")] == office.runs()
    assert get(f"/api/projects/road/runs/{office.runs()[0]}/result")["trace"]
    assert "error" in get("/api/projects/none/runs")
    assert b'savefold_proposals{state="open"} 2.0' in server.ask("/metrics")[1]


def test_a_browsers_cookie_is_not_sent_to_other_ports(site, visit):
    page = visit(site[1].address)
    assert site[1].token not in page.url
    page.locator("#projects").get_by_role("link", name="veg å #1").click()
    page.wait_for_selector("article")
    assert page.context.cookies(page.url)
    assert page.context.cookies(f"http://127.0.0.1:{site[1].port + 1}/") == []


def test_a_page_follows_new_runs_but_spares_a_half_filled_form(office, visit):
    office.project()
    office.run()
    with serving(office) as server:
        office.write("outbox/heartbeat.css", heartbeat("running", time.time()))  # A killed daemon's last.
        assert b"stopped" in server.ask("/heartbeat.css")[1]
        page = visit(server.address)
        page.get_by_text("Stopped; figures as of").wait_for()
        page.locator("#opportunities a").click()
        draft(page, "approved", rationale="Half a thou")
        office.write("bundles/road/gravel.md", measure("Less gravel", "03.1"))
        office.run()
        page.get_by_text("A newer run has finished").wait_for()
        page.get_by_role("heading", level=1).click()
        page.get_by_role("heading", name="Less gravel").wait_for()
        assert form_of(page).get_by_label("Rationale").input_value() == "Half a thou"


def test_a_port_in_use_gets_a_plain_message(office):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, printed = command("serve", "--root", office.root, "--port", taken.getsockname()[1])
    assert (code, "Choose another with --port" in printed) == (2, True)


def test_a_missing_extra_gets_a_plain_message(office, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    code, printed = command("serve", "--root", office.root)
    assert (code, "`serve` extra" in printed) == (2, True)


@pytest.mark.parametrize("name", ["archive/old road", "archive/2026/old #2"])
def test_an_archived_project_is_served_and_stands_in_the_workbook(site, name):
    office, server = site
    office.project(name, HEADER + f"1,Sand for {name},10,t,10,100\n")
    office.run()
    link = f"{quote(name)}/packet.html"
    assert f'href="{link}"'.encode() in server.ask("/")[1]
    status, page, _ = server.ask(f"/{link}")
    assert (status, f'href="{"../" * len(name.split("/"))}index.html"'.encode() in page) == (200, True)
    workbook = CalamineWorkbook.from_path(office.root / "outbox/portfolio.xlsx")
    assert any(
        name in row for row in workbook.get_sheet_by_name("Projects", load_merged_cells=False).to_python()
    )
