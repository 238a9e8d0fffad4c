"""JSON Schemas, generated from the types: `python -m savefold_daemon.cli.schemas FOLDER`."""

import json
import sys
from pathlib import Path

from savefold.decide.verdict import Verdict
from savefold.portfolio.overview import Portfolio
from savefold.run.packet import Packet
from savefold.validate.measure import Measure
from savefold_daemon.config import Settings


def schemas() -> dict[str, str]:
    """Each schema's text, by file name."""
    found = {
        "verdict": Verdict.model_json_schema(),
        "measure": Measure.model_json_schema(),
        "packet": Packet.model_json_schema(mode="serialization"),
        "portfolio": Portfolio.model_json_schema(mode="serialization"),
        "settings": Settings.model_json_schema(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | schema, indent=1) + "\n" for name, schema in found.items()
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(sys.argv[1], name).write_text(text)
