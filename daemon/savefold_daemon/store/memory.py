"""What verdicts have taught, kept so that a fold costs the same however many there are."""

from savefold.learn.fold import Fold, Query, Teaching
from savefold_daemon.store.ledger import Db


def teach(db: Db, teaching: Teaching) -> None:
    """Called inside the transaction that settles the verdict."""


def unteach(db: Db, teaching: Teaching) -> None:
    """Undoes `teach` for a verdict that has been replaced or held."""


def recall(db: Db, query: Query) -> Fold:
    return Fold()
