"""Each project's latest consultation of the model."""

from typing import Literal, NamedTuple

from savefold.propose.model.consultation import Consultation
from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Blobs, Db, blob, transaction

State = Literal["begun", "waiting", "parked", "done"]


class Progress(NamedTuple):
    """`waiting` goes on at `retry_at`. `parked` goes on only under other terms."""

    project: str
    number: int = 0
    basis: str = ""
    state: State = "done"
    terms: str = ""
    retry_at: float = 0
    strikes: int = 0
    asked: str = ""
    answered: str = ""
    briefing: str = ""
    result: str | None = None
    stopped: bool = False


def current(db: Db, project: str) -> str | None:
    """The digest of its `Consultation` among the blobs."""
    return progress(db, project).result


def progress(db: Db, project: str) -> Progress:
    row = db.execute("SELECT * FROM consultations WHERE project = ?", (project,)).fetchone()
    return Progress(*row) if row else Progress(project)


def sent_back(db: Db, project: str) -> list[str]:
    """The digests of the proposals that wait for a revision."""
    rows = db.execute("SELECT body FROM standings WHERE project = ? AND state = 'revise'", (project,))
    return [row[0] for row in rows]


def save(db: Db, progress: Progress) -> None:
    db.execute(f"INSERT OR REPLACE INTO consultations VALUES ({', '.join('?' * len(progress))})", progress)


def load(db: Db, digest: str | None) -> Consultation:
    return Consultation.model_validate_json(blob(db, digest)) if digest else Consultation()


def publish(db: Db, progress: Progress, consultation: Consultation) -> None:
    """Inside a transaction. The project's next run takes the consultation in."""
    blobs = Blobs(db)
    result = blobs.add(consultation.model_dump_json())
    blobs.save()
    save(db, progress._replace(result=result, stopped=consultation.stop is not None))
    projects.make_due(db, [progress.project])


def lift_stop(db: Db, progress: Progress) -> None:
    """Inside a transaction, where the model is no longer asked. The work goes on if it is asked again."""
    consultation = load(db, progress.result)
    query = "SELECT 1 FROM run_blobs WHERE project = ? AND digest = ?"
    recorded = db.execute(query, (progress.project, progress.result)).fetchone()
    # Its requests belong in the records of exactly one run.
    lifted = consultation.carried() if recorded else consultation.but(stop=None)
    publish(db, progress._replace(terms=""), lifted)


def lift_stops(db: Db) -> None:
    if rows := db.execute("SELECT project FROM consultations WHERE stopped").fetchall():
        with transaction(db):
            for row in rows:
                lift_stop(db, progress(db, row[0]))
