"""The environment that a row's tags name, in whichever shape an export writes them."""

import json
import re
from contextlib import suppress

ENVIRONMENT_KEYS = ("environment", "env", "stage")
"""Of several such tags on a row, the first in this order counts."""

_QUOTED_VALUE = r"""("(?:[^"\\]|\\.)+"|'[^']+')"""


def tag_pattern(key: str) -> str:
    """DuckDB cuts this out of each row, so that rows which differ only in their other tags fall together."""
    quoted = rf"""["'](?:[^"']*[:/]|user_)?\s*{key}\s*["']"""
    shapes = (
        # "env": "dev", with or without braces around it
        rf"{quoted}\s*:\s*{_QUOTED_VALUE}",
        # {"key": "env", "value": "dev"}, in either order
        rf"""{quoted}\s*,\s*["']?(?:tag)?value["']?\s*:\s*{_QUOTED_VALUE}""",
        rf"""value["']\s*:\s*{_QUOTED_VALUE}\s*,\s*["'](?:tag)?key["']\s*:\s*{quoted}""",
        # {key=env, value=dev}
        rf"""key'?[=:]\s*(?:user[:_])?{key},\s*'?value'?[=:]\s*([^,}}"']+)""",
        # env=dev;team=shop
        rf"""(?:^|[;,|{{])\s*(?:user[:_])?{key}\s*[=:]\s*([^;,|}}"']+)""",
    )
    return f"(?i){'|'.join(shapes)}"


def tag_value(key: str, tag: str) -> str:
    """`tag` is what `tag_pattern` matched, if anything."""
    found = re.match(tag_pattern(key), tag) if tag else None
    value = next(filter(None, found.groups())) if found else ""
    if value.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(value)).encode(errors="replace").decode()
    return value.strip("\"' ")
