"""A workspace for tests, used the way people use one: through files and commands."""

import contextlib
import io
import json
import subprocess
import sys
import time
from pathlib import Path

import yaml

from savefold_daemon.cli import main

HEADER = "code,description,quantity,unit,unit_price,amount\n"
COSTS = HEADER + "03.1,Gravel,3100,m3,180,558000\n05.2,Stone,4300,m3,215,924500\n"


def note(type, body="", **keys):
    return f"---\n{yaml.safe_dump({'type': type, **keys}, allow_unicode=True)}---\n{body}\n"


def measure(title="Less stone", line="05.2", reduction=0.1, lever="quantity", **keys):
    effect = {"line": line, "lever": lever, "reduction": reduction}
    return note("measure", **{"title": title, "effects": [effect], **keys})


def command(*arguments):
    """Runs `savefold` in this process. Returns its exit code and all that it printed."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        code = main([str(argument) for argument in arguments])
    return code, printed.getvalue()


def reported(*arguments):
    """Runs `savefold ... --json`. Returns its exit code and the document."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        code = main([*map(str, arguments), "--json"])
    return code, json.loads(printed.getvalue())


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError):
            if found := condition():
                return found
        time.sleep(0.005)
    raise AssertionError("the condition never came true")


class Office:
    def __init__(self, root):
        self.root = Path(root)
        for folder in ("bundles", "inbox"):
            (self.root / folder).mkdir(0o755, parents=True, exist_ok=True)
        self._dropped = 0

    def write(self, path, content):
        path = self.root / path
        path.parent.mkdir(0o755, parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def settings(self, **keys):
        self.write("savefold.yaml", yaml.safe_dump(keys))

    def project(self, name="road", costs=COSTS, **notes):
        """Each keyword becomes a note of that name. With none, the project gets one measure."""
        self.write(f"bundles/{name}/costs.csv", costs)
        for stem, text in (notes or {"less": measure()}).items():
            self.write(f"bundles/{name}/{stem}.md", text)

    def run(self, *projects):
        """One pass. Returns the names of the projects that got a new run."""
        _, report = reported("run", *projects, "--root", self.root)
        return sorted(ran["project"] for ran in report["ran"])

    def status(self):
        return reported("status", "--root", self.root)[1]

    def packet(self, project="road"):
        return json.loads((self.root / "outbox" / project / "packet.json").read_bytes())

    def proposals(self, project="road", state="open"):
        return [proposal for proposal in self.packet(project)["proposals"] if proposal["state"] == state]

    def proposal(self, title="Less stone", project="road"):
        return next(proposal for proposal in self.packet(project)["proposals"] if proposal["title"] == title)

    def runs(self, project="road"):
        return sorted(path.name for path in (self.root / "outbox" / project / "runs").iterdir())

    def drop(self, proposal, decision="approved", expert="lead", file=None, **keys):
        """Saves a verdict in the inbox, and returns its file's name."""
        self._dropped += 1
        file = file or f"verdict-{self._dropped}.json"
        id = proposal if isinstance(proposal, str) else proposal["id"]
        said = {"proposal": id, "decision": decision, "expert": expert, "rationale": "Checked.", **keys}
        self.write(f"inbox/{file}", json.dumps(said)).chmod(0o644)
        return file

    def receipt(self, file):
        return (self.root / "inbox" / f"{file}.receipt.txt").read_text()

    def word(self, file):
        return self.receipt(file).split()[0]

    def judge(self, proposal, decision="approved", **keys):
        """Drops a verdict, makes a pass, and returns the first word of the receipt."""
        file = self.drop(proposal, decision, **keys)
        self.run()
        return self.word(file)

    def promoted(self, project="road"):
        """The ids whose promotion stands."""
        files = (self.root / "bundles" / project / "verdicts").glob("*-*.md")
        return sorted(file.stem for file in files if "\nstatus: stable\n" in file.read_text())

    @contextlib.contextmanager
    def daemon(self, **popen):
        """The real daemon, as a process. What it logs is in `daemon.log`."""
        arguments = [sys.executable, "-m", "savefold_daemon", "watch", "--root", str(self.root)]
        with (
            open(self.root / "daemon.log", "ab") as log,
            subprocess.Popen(arguments, stderr=log, **popen) as process,
        ):
            try:
                yield process
            finally:
                process.terminate()
