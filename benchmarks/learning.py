"""What learning gains, and whether its cost grows with the ledger."""

import logging
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure
from harness import DATA
from harness.office import Office
from harness.reviewers import OUTCOMES, VERDICTS, add_project, simulate
from savefold import pipeline
from savefold.decide.promotion import CurrentProject
from savefold.learn.evaluation import evaluate, read_history, replay
from savefold.learn.fold import FoldQuery
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.ledger import learning, runs
from savefold_daemon.ledger.database import Db, connect, transaction
from savefold_daemon.work.intake import Intake
from savefold_daemon.work.settlement import settle_project

SEEDS = range(1, 6)
SMALL, LARGE, PER_PROJECT = 1000, 100_000, 40

_TEXT, _NUMBER = "{} || :tag", "{} + :shift"
_COPIED = {
    "projects": {"name": _TEXT},
    "proposals": {"id": _TEXT, "project": _TEXT},
    "verdicts": {"number": _NUMBER, "project": _TEXT, "proposal": _TEXT},
    "inbox": {"path": "CAST({} || :tag AS BLOB)", "verdict": _NUMBER},
    "standings": {"project": _TEXT},
    "promoted_files": {"project": _TEXT},
    "chain": {"number": "NULL", "project": _TEXT, "subject": _TEXT},
    "taught": {"verdict": _NUMBER, "project": _TEXT},
    "votes": {"scope": "iif(scope GLOB 'project:*', {0} || :tag, {0})", "verdict": _NUMBER},
    "lessons": {"scope": _TEXT, "project": _TEXT},
    "judgements": {"verdict": _NUMBER, "project": _TEXT},
    "figures": {"verdict": _NUMBER},
    "tallies": {"key": _TEXT},
}
"""How each table's rows are renamed when the small ledger is multiplied."""


def run() -> Iterator[Figure]:
    if DATA.is_dir():
        yield from _public_verdicts()
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        yield from _simulation(Path(scratch))
        yield from _growth(Path(scratch))
    logging.disable(logging.NOTSET)


def _public_verdicts() -> Iterator[Figure]:
    file = next((DATA / "verdicts").glob("*.csv"))
    start = time.perf_counter()
    history = read_history(file.name, file.read_bytes())
    result = evaluate(history, list(replay(history)))
    took = f"{result.verdicts:,} public verdicts in {time.perf_counter() - start:.1f} s"
    yield Figure(f"AUC, {took}", f"{result.auc:.3f}", "at least 0.68", result.auc >= 0.68)
    error = result.calibration_error
    yield Figure("Calibration error", f"{error:.3f}", "at most 0.03", error <= 0.03)


def _simulation(root: Path) -> Iterator[Figure]:
    off, on = ([simulate(root / f"{seed}-{fold}", seed, fold) for seed in SEEDS] for fold in (False, True))
    for name, words in (
        ("rejected", f"Simulated rejections in the top five after {VERDICTS} verdicts"),
        ("error", f"Simulated forecast error after {OUTCOMES} outcomes"),
    ):
        without, learnt = ([getattr(result, name) for result in results] for results in (off, on))
        each = ", ".join(f"{after / before:.2f}" for before, after in zip(without, learnt, strict=True))
        before, after = statistics.mean(without), statistics.mean(learnt)
        measured = f"{after:.0%}, against {before:.0%} with the fold off (ratio per seed: {each})"
        yield Figure(words, measured, "halved", after <= before / 2)


def _growth(root: Path) -> Iterator[Figure]:
    """The two ledgers take turns, so that the machine's load falls on both alike."""
    small = _judged(root / "small")
    shutil.copytree(small.root, root / "large")
    probes = [_Probe(small), _Probe(Office(root / "large"))]
    _multiply(probes[1].db, LARGE // SMALL)
    rounds = [[probe.time(at) for probe in probes] for at in range(PER_PROJECT)]
    for part, name in enumerate(("Taking in a verdict", "Folding for a run")):
        few, many = (statistics.median(each[side][part] for each in rounds) * 1000 for side in (0, 1))
        measured = f"{few:.2f} ms with {SMALL:,} verdicts, {many:.2f} ms with {LARGE:,}: {many / few:.2f} x"
        yield Figure(name, measured, "at most 2 x", many <= 2 * few)
    for probe in probes:
        probe.db.close()


def _judged(root: Path) -> Office:
    """A workspace whose verdicts all came through the inbox, and one project still to judge."""
    office, chance = Office(root), random.Random(0)
    names = [f"p{number}" for number in range(SMALL // PER_PROJECT)]
    for name in (*names, "probe"):
        add_project(office, name, 0, PER_PROJECT)
    office.run()
    for proposal in (proposal for name in names for proposal in office.proposals(name)):
        own = {"saving": round(proposal["saving"]["p50"] * chance.uniform(0.5, 1))}
        office.drop(proposal, **chance.choice((own, {"decision": "rejected"})))
    office.run()
    return office


def _multiply(db: Db, times: int) -> None:
    """Copies every verdict, with all its rows, into new projects of the same kinds and items."""
    with transaction(db):
        for table, renamed in _COPIED.items():
            columns = [row["name"] for row in db.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(renamed.get(name, "{}").format(name) for name in columns)
            db.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table}")
            db.executemany(
                f"INSERT INTO {table} SELECT {values} FROM original",
                ({"tag": f"~{copy}", "shift": copy * SMALL} for copy in range(1, times)),
            )
            db.execute("DROP TABLE original")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert db.execute("SELECT count(*) FROM verdicts WHERE taught").fetchone()[0] == LARGE


class _Probe:
    """Takes verdicts in as the daemon does: read, record, settle, promote and teach."""

    def __init__(self, office: Office) -> None:
        workspace, settings = config.load(office.root)
        self.db, self._office = connect(workspace.ledger), office
        latest = runs.latest(self.db, "probe")
        offered = latest.load_outcome(self.db).offered
        self._evidence = pipeline.read(latest.load_inputs(self.db).sources(self.db, "probe"))
        self._today, self._proposals = (
            CurrentProject(self._evidence, offered, settings.policy, None, "probe", Clock().today()),
            list(offered.values()),
        )
        self._intake = Intake(self.db, workspace, settings)

    def time(self, at: int) -> tuple[float, float]:
        proposal = self._proposals[at]
        said = {"decision": "rejected"} if at % 3 == 0 else {"saving": round(proposal.saving.p10)}
        file = self._office.drop(proposal.id, file=f"probe-{at}.json", **said)
        start = time.perf_counter()
        self._intake.read(file)
        self._intake.take()
        settle_project(self.db, "probe", self._today, Clock().timestamp())
        taken = time.perf_counter()
        fold = learning.recall(self.db, FoldQuery.about(self._evidence, self._proposals))
        folded = time.perf_counter()
        assert len(fold.experience.own) == at + 1
        return taken - start, folded - taken
