"""Notifications, against a real mail server and a webhook on loopback."""

import contextlib
import email
import email.policy
import fcntl
import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from harness.office import command, measure, note, reported, until
from savefold.common.errors import InputError
from savefold_daemon import config
from savefold_daemon.cli.check import notifications
from savefold_daemon.ledger.database import connect
from savefold_daemon.notify import notifier
from savefold_daemon.watch.reconciler import Reconciler

PASSWORD = "hunter2-s3cret"
QUOTE = "description,amount\nGravel,600000\nStone,900000\n"


class Hook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Post)
        self.url = f"json://bot:{PASSWORD}@127.0.0.1:{self.server_port}/hook"
        self.code, self.paths, self.messages, self.answering = 200, [], [], threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def news(self):
        """The messages since the last call."""
        taken, self.messages = self.messages, []
        return taken


class _Post(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        self.server.answering.wait()
        if self.server.code == 200:
            self.server.messages.append(f"{sent['title']}\n{sent['message']}")
        self.send_response(self.server.code)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Mailbox(list):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture(autouse=True)
def no_proxy_or_hurry(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(notifier, "LAST_WORDS_SECONDS", 60)


@pytest.fixture
def hook():
    with Hook() as server:
        yield server
        server.answering.set()
        server.shutdown()


@contextlib.contextmanager
def mail_server(port):
    server = Controller(box := Mailbox(), hostname="127.0.0.1", port=port, server_hostname="mail")
    box.url = f"mailto://127.0.0.1:{port}?from=savefold@example.org&to=lead@example.org"
    server.start()
    yield box
    server.stop()


@pytest.fixture
def mail():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with mail_server(port) as box:
        yield box


def test_one_message_tells_what_is_new_and_nothing_is_told_twice(office, hook):
    office.settings(notify=hook.url)
    office.project(less=measure(), more=measure("Less gravel", "03.1"))
    office.project("bridge")
    office.write("bundles/bridge/quote.csv", QUOTE)
    office.run()
    [message] = hook.news()
    assert message.startswith("savefold: 1 project needs an answer, new proposals in 1 project\n")
    assert "authors of:\n- bridge\n" in message and "verdict in:\n- road (2 proposals)\n" in message

    office.drop(office.proposal(), "revise")
    office.write("bundles/road/more.md", measure("Much less gravel", "03.1", 0.2))
    office.write("bundles/bridge/quote.csv", QUOTE.replace("600000", "610000"))
    (office.root / "bundles/bridge").rename(office.root / "bundles/span")
    office.settings(notify=[hook.url.replace(PASSWORD, "changed")] * 2)
    office.run()
    rival = office.write("bundles/road/quote.csv", QUOTE)
    office.run()
    assert [message.split("\n")[0] for message in hook.news()] == ["savefold: 1 project needs an answer"]
    rival.unlink()
    office.run()
    assert hook.news() == [], "its proposals are back, but they are not new"

    office.write("bundles/road/less.md", measure(reduction=0.05))
    office.run()
    assert ["- road (1 proposal)" in message for message in hook.news()] == [True], "the revision"


def test_a_failing_address_is_a_trouble_loses_nothing_and_makes_no_other_repeat(office, hook, mail):
    office.settings(notify=[hook.url, mail.url])
    office.project()
    hook.code = 307
    printed = [command("run", "--root", office.root) for _ in range(2)]
    assert [code for code, _ in printed] == [1, 1] and office.proposals()
    assert (len(mail), set(hook.paths)) == (1, {"/hook"}), "no redirect is followed"
    [trouble] = office.status()["health"]["troubles"]
    assert "address 1 of `notify` did not take a message" in trouble
    written = (path for path in office.root.rglob("*") if path.is_file() and path.name != "savefold.yaml")
    assert not any(PASSWORD.encode() in path.read_bytes() for path in written)
    assert PASSWORD not in str(printed) and "127.0.0.1" not in str(printed)

    hook.code = 200
    assert command("run", "--root", office.root)[0] == 0
    assert (len(hook.news()), len(mail), office.status()["health"]["troubles"]) == (1, 1, [])


def test_private_addresses_come_from_a_credential_or_a_variable_and_only_with_the_setting(
    office, hook, monkeypatch
):
    monkeypatch.delenv("SAVEFOLD_NOTIFY", raising=False)
    file = office.write("keys/notify-addresses", "")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(file.parent))
    office.settings(notify=["private"])
    office.project()
    assert "Set SAVEFOLD_NOTIFY" in command("run", "--root", office.root)[1]
    file.write_text(f"\ufeff# The team\r\n{hook.url} \r\n\r\n{hook.url}2\r\n")
    assert notifications(*config.load(office.root)) == "sent by JSON, JSON. No address was tried"
    monkeypatch.setenv("SAVEFOLD_NOTIFY", f"{hook.url}3")
    office.settings()
    office.run()
    office.settings(notify="private")
    office.run()
    assert hook.paths == ["/hook3"]


def test_a_pass_ends_without_slow_addresses_and_the_next_sends_again_only_what_failed(
    office, hook, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as hurry:
        hurry.setattr(notifier, "LAST_WORDS_SECONDS", 0)
        port = silent.getsockname()[1]
        office.settings(notify=[hook.url, f"mailto://127.0.0.1:{port}?from=a@example.org&to=b@example.org"])
        office.project()
        hook.answering.clear()
        for _ in range(2):
            code, printed = command("run", "--root", office.root)
            assert (code, printed.count("has not answered yet")) == (1, 2)
        slips = list(office.root.glob(".savefold/sending-*"))
        silent.accept()[0].close()
        hook.answering.set()
    for slip in slips:
        with slip.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # Its courier has ended.
    with mail_server(port) as mail:
        assert command("run", "--root", office.root)[0] == 0
    assert (len(hook.paths), len(hook.messages), len(mail)) == (1, 1, 1)
    assert len(slips) == 2 and not any(slip.exists() for slip in slips)


def test_a_refused_recipient_makes_no_other_hear_it_twice(office, mail):
    office.settings(notify=f"{mail.url},gone@example.org")
    office.project()
    assert "only some of its recipients" in command("run", "--root", office.root)[1]
    office.run()
    assert len(mail) == 1


def test_confidential_projects_stay_unnamed_and_other_names_stay_text(office, hook, mail):
    office.settings(notify=[hook.url, mail.url])
    office.project("merger", project=note("project", title="Blue Falcon", confidential=True), less=measure())
    office.project("doubtful", project=note("project", "CONFIDENTIAL"))
    office.project("after-blue-falcon")
    office.project("<!channel> @all [a](b) *x*")
    office.run()
    [message], [letter] = hook.news(), mail
    for text in (message, letter["Subject"] + letter.get_body().get_content().replace("&nbsp;", " ")):
        assert "- 2 projects that may be confidential" in text and "- 1 project that may be" in text
        assert "＜！channel＞ ＠all ［a］(b) ＊x＊" in text.replace("\\", "")
        assert not any(word in text.lower() for word in ("merger", "falcon", "doubtful", "stone", "924"))


def test_the_daemon_batches_works_on_beside_a_hanging_address_and_tells_each_trouble_once(
    office, hook, monkeypatch
):
    for name, seconds in {"QUIET": 0.05, "ANSWER": 0.05, "RETRY": 0.05}.items():
        monkeypatch.setattr(notifier, f"{name}_SECONDS", seconds)
    office.settings(notify=hook.url, scan_seconds=0.05, settle_seconds=0)
    office.project("first")
    office.project("second")
    workspace, settings = config.load(office.root)
    workspace.state.mkdir()

    def step_until(daemon, condition):
        return until(lambda: (daemon.step(), condition())[1], 30)

    with (
        contextlib.closing(connect(workspace.ledger, create=True)) as db,
        contextlib.closing(Reconciler(db, workspace, settings, watching=True)) as daemon,
    ):
        hook.answering.clear()
        step_until(daemon, lambda: hook.paths and "has not answered" in daemon.health.summary)
        office.project("third")
        step_until(daemon, lambda: office.proposals("third"))
        hook.answering.set()
        step_until(daemon, lambda: len(hook.messages) == 2 and not daemon.health.troubles)
        both, later = hook.news()
        assert "- first (1 proposal)\n- second" in both and "third" in later and "first" not in later

        hook.code, hook.paths = 500, []
        office.write("shared/catalogue/broken.yaml", "kinds: [")
        step_until(daemon, lambda: len(hook.paths) > 1)
        hook.code = 200
        [message] = step_until(daemon, hook.news)
        assert message.startswith("savefold: trouble\n") and "- shared/\n" in message

    office.run()
    assert hook.news() == [], "the same trouble, after a restart"
    (office.root / "shared/catalogue/broken.yaml").unlink()
    office.write("shared/catalogue/README.txt", "")
    office.run()
    office.write("shared/catalogue/broken.yaml", "kinds: [")
    office.run()
    assert len(hook.news()) == 1, "it was over, and has come anew"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (f"notify: ['json://127.0.0.1/x', 'mialto://me:{PASSWORD}@example.org']", "address 2 of `notify`"),
        (f"notify: me:{PASSWORD}@example.org", "address 1 of `notify`"),
        (f"notify: mailto://me:{PASSWORD}@example.org?to=nobody", "address 1 of `notify`"),
        (f"notify:\n  - mail: mailto://me:{PASSWORD}@example.org", "`notify.1`"),
        (f"workers: 2\n  - mailto://me:{PASSWORD}@example.org", "`workers`"),
        (f"workers: 2\n  - mailto://me:a\\{PASSWORD}@example.org", "`workers`"),
        (f"notify:\nmailto://me:{PASSWORD}@example.org: mail", "unknown key"),
    ],
)
def test_check_names_a_bad_address_by_its_number(office, caplog, settings, cause):
    office.write("savefold.yaml", settings)
    with pytest.raises(InputError) as raised:
        notifications(*config.load(office.root))
    assert cause in str(raised.value) and PASSWORD not in f"{raised.value} {caplog.text}"


def test_a_missing_extra_fails_the_check_and_stops_no_pass(office, hook, monkeypatch):
    office.settings(notify=hook.url)
    monkeypatch.setitem(sys.modules, "apprise", None)
    code, report = reported("check", "--root", office.root)
    [failed] = [each["detail"] for each in report["checks"] if not each["ok"]]
    assert code == 2 and "savefold[notify]" in failed
    office.project()
    assert office.run() == ["road"] and "savefold[notify]" in office.status()["health"]["troubles"][0]


def test_without_the_setting_apprise_is_not_needed_and_no_socket_opens(office, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    monkeypatch.setattr(socket, "socket", lambda *arguments: pytest.fail("a socket was opened"))
    office.project()
    assert command("run", "--root", office.root)[0] == 0
