"""Each project's latest consultation of the model."""

from savefold_daemon.store.ledger import Db


def current(db: Db, project: str) -> str | None:
    """The digest of its `Consultation` among the blobs."""
    return None
