"""Pays for imports and caches when the daemon starts, so that the first edit does not."""

from datetime import date

from savefold import pipeline
from savefold.run.inputs import Inputs, Sources
from savefold_daemon.ledger.database import now
from savefold_daemon.ledger.reference_data import Shared
from savefold_daemon.publish.packets import views
from savefold_daemon.work import project as project

_FILES = {
    "costs.csv": b"code,description,quantity,unit,unit_price,amount\n1,Sand,10,t,10,100\n",
    "less.md": b"---\ntype: measure\neffects: {line: 1, reduction: 0.1}\n---\n",
}


def warm_up(shared: Shared) -> None:
    sources = Sources("warm-up", _FILES, catalogue=shared.catalogue, prices=shared.prices)
    views(pipeline.run(Inputs(sources, date.today(), at=now())).packet)
