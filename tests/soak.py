"""Kills the real daemon again and again while people edit and judge, then lets one daemon live long.

`python -m tests.soak --kills 20 --verdicts 1000` is a short form.
"""

import argparse
import contextlib
import json
import math
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import zipfile
from collections import Counter

import psutil

from harness.office import HEADER, Office, command, measure, until

MEASURES, EXPERTS = 10, 5
CALM_SHARE = 0.25
"""Of the verdicts, kept for the daemon that is not killed."""
MEMORY_GROWTH = 1.1
ENDINGS = {".html": b"</html>", ".txt": b"\n", ".md": b"\n"}


def tracebacks(log):
    """Without Python's own, from a worker whose daemon was killed before it could send the first byte."""
    return log.count("Traceback") - log.count("= reduction.pickle.load(from_parent)")


def costs(edit):
    """Only the last line changes, and no measure names it."""
    lines = [f"L{n},Item {n},100,t,{100 + n},{100 * (100 + n)}\n" for n in range(MEASURES)]
    return HEADER + "".join(lines) + f"X,Sundries,1,sum,{1000 + edit},{1000 + edit}\n"


def is_whole(path):
    data = path.read_bytes()
    if path.suffix == ".json":
        with contextlib.suppress(ValueError):
            return bool(json.loads(data))
        return False
    if path.suffix == ".xlsx":
        return zipfile.is_zipfile(path)
    return (data.rstrip() if path.suffix == ".html" else data).endswith(ENDINGS[path.suffix])


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Soak:
    def __init__(self, root, verdicts, seed):
        self.office, self.random = Office(root), random.Random(seed)
        self.names = [f"p{n:03d}" for n in range(math.ceil(verdicts / MEASURES / EXPERTS))]
        self.count, self.edits, self.dropped = Counter(), {}, {}
        self.torn, self.memory = set(), []
        for name in self.names:
            notes = {f"m{n}": measure(f"Less of item {n}", f"L{n}") for n in range(MEASURES)}
            self.office.project(name, costs(0), **notes)
        self.office.run()
        # All experts agree on a proposal, so that the right outcome does not depend on the order.
        self.waiting = [
            (name, proposal["id"], "approved" if n % 3 else "rejected", f"expert-{expert}")
            for name in self.names
            for expert in range(EXPERTS)
            for n, proposal in enumerate(self.office.proposals(name))
        ][:verdicts]
        self.last = self.names[0]

    def ask(self, query):
        with contextlib.closing(sqlite3.connect(self.office.root / ".savefold/ledger.sqlite", 60)) as db:
            return db.execute(query).fetchall()

    def runs(self):
        return self.ask("SELECT count(*) FROM runs")[0][0]

    def edit(self, name):
        self.count["edits"] += 1
        self.edits[name] = costs(self.count["edits"])
        folder = self.office.root / "bundles" / name
        self.office.write(f"bundles/{name}/.costs.tmp", self.edits[name]).rename(folder / "costs.csv")
        self.office.write(f"bundles/{name}/diary.md", f"Edit {self.count['edits']}.")

    def judge(self, most):
        for name, id, decision, expert in self.waiting[:most]:
            file = self.office.drop(id, decision, expert, f"{name}/{id}-{expert}.json")
            self.dropped[file], self.last = (name, id, decision), name
        del self.waiting[:most]

    def look_for_torn_files(self, *names):
        root = self.office.root
        paths = [*root.glob("outbox/*.*")]
        for name in names:
            patterns = ("outbox/{}/**/*.*", "inbox/{}/*.receipt.txt", "bundles/{}/verdicts/*")
            paths += [path for pattern in patterns for path in root.glob(pattern.format(name))]
        for path in paths:
            with contextlib.suppress(FileNotFoundError):
                if not path.name.startswith(".") and not is_whole(path):
                    self.torn.add(path)
                self.count["files checked"] += 1

    def kill_once(self, verdicts):
        """Three kills in four wait until the workers are writing. The others strike at the start."""
        with self.office.daemon() as daemon:
            before = self.runs()
            self.judge(verdicts // 2)
            self.edit(self.last)
            if self.random.random() < 0.75:
                until(lambda: time.sleep(0.02) or self.runs() > before)
                self.count["kills during work"] += 1
            self.judge(verdicts - verdicts // 2)
            self.edit(self.random.choice(self.names))
            end = time.monotonic() + self.random.uniform(0, 0.4)
            self.look_for_torn_files(self.last)
            time.sleep(max(0, end - time.monotonic()))
            workers = psutil.Process(daemon.pid).children(recursive=True)
            daemon.kill()
            self.count["daemons that died by themselves"] += daemon.wait() != -signal.SIGKILL
        with contextlib.suppress(AssertionError):
            until(lambda: not any(map(is_alive, workers)), 20)
        for orphan in filter(is_alive, workers):
            self.count["orphan workers"] += 1
            orphan.kill()
        self.count["kills"] += 1

    def caught_up(self):
        time.sleep(0.05)
        [[answered]] = self.ask("SELECT count(*) FROM inbox WHERE NOT receipt_due")
        return answered == len(self.dropped) and not self.ask(
            "SELECT 1 FROM projects WHERE due OR unpublished"
        )

    def live_long(self, rounds):
        with self.office.daemon() as daemon:
            for left in range(rounds, 0, -1):
                self.judge(math.ceil(len(self.waiting) / left))
                for name in self.random.choices(self.names, k=8):
                    self.edit(name)
                self.look_for_torn_files(self.last)
                until(self.caught_up, 600)
                main = psutil.Process(daemon.pid)
                workers = [worker.memory_info().rss for worker in main.children()]
                self.memory.append((main.memory_info().rss, max(workers)))
            until(lambda: time.sleep(0.2) or not self.edits_lost(), 120)
            until(self.caught_up)
            daemon.terminate()
            self.count["daemons that died by themselves"] += daemon.wait(60) != 0

    def edits_lost(self):
        def total(text):
            return sum(int(line.rpartition(",")[2]) for line in text.splitlines()[1:])

        return sum(
            self.office.packet(n)["baseline"]["total"] != total(text) for n, text in self.edits.items()
        )

    def faults(self):
        office = self.office
        self.count["runs left for the next start"] = len(office.run())
        self.look_for_torn_files(*self.names)
        words = {"approved": "promoted", "rejected": "recorded"}
        approved = {id for _, id, decision in self.dropped.values() if decision == "approved"}
        states = {p["id"]: p["state"] for name in self.names for p in office.packet(name)["proposals"]}
        promotions = self.ask(
            "SELECT subject FROM chain WHERE kind = 'promotion' AND NOT json_extract(body, '$.amended')"
        )
        self.count.update(verdicts=len(self.dropped), promotions=len(promotions), runs=self.runs())
        return {
            "verdicts lost": sum(
                office.word(file) != words[decision] or states.get(id) != decision
                for file, (_, id, decision) in self.dropped.items()
            ),
            "verdicts taken twice": len(self.ask("SELECT 1 FROM verdicts")) - len(self.dropped),
            "promoted twice": len(promotions) - len(set(promotions)),
            "promoted files missing or wrong": len(
                approved ^ {id for n in self.names for id in office.promoted(n)}
            ),
            "edits lost": self.edits_lost(),
            "torn files": len(self.torn),
            "leftover files": len(list(office.root.rglob(".savefold-*"))),
            "tracebacks in the log": tracebacks((office.root / "daemon.log").read_text()),
            "exit code of audit": command("audit", "--root", office.root)[0],
            **{
                name: self.count.pop(name, 0)
                for name in (
                    "orphan workers",
                    "daemons that died by themselves",
                    "runs left for the next start",
                )
            },
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--verdicts", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=60, help="of edits and verdicts after the last kill")
    parser.add_argument("--seed", type=int, default=1)
    options, began = parser.parse_args(), time.monotonic()
    root = tempfile.mkdtemp(prefix="savefold-soak-")
    print(f"Working in {root}, which is kept if anything fails.", flush=True)
    soak = Soak(root, options.verdicts, options.seed)
    for kill in range(1, options.kills + 1):
        soak.kill_once(int(options.verdicts * (1 - CALM_SHARE) / options.kills))
        if kill % 20 == 0:
            print(f"{kill} kills after {time.monotonic() - began:.0f} s", flush=True)
    soak.live_long(max(options.rounds, 3))
    faults = soak.faults()
    # The first third fills the caches.
    third = len(soak.memory) // 3
    for name, sizes in zip(("daemon", "largest worker"), zip(*soak.memory, strict=True), strict=True):
        warm, last = max(sizes[: third + 1]), max(sizes[-third:])
        print(f"{f'memory of the {name}':34}{warm / 2**20:8.1f} MB, then {last / 2**20:.1f} MB")
        faults[f"growth of the {name}"] = int(last > warm * MEMORY_GROWTH)
    for name, figure in {**soak.count, **faults, "seconds": round(time.monotonic() - began)}.items():
        print(f"{name:34}{figure:8,}{'  FAILED' if faults.get(name) else ''}")
    if any(faults.values()):
        return 1
    shutil.rmtree(root)
    return 0


if __name__ == "__main__":
    sys.exit(main())
