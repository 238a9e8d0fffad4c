"""What is said of every month's bill is said once, so that it does not bury what is said of one."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from savefold.baseline.reading import Remark, Topic
from savefold.common.problems import Notice
from savefold.common.words import counted

_FEWEST = 4
_FIGURE = re.compile(r"\d[\d,.]*")


def notices_of(remarks: Iterable[tuple[str, Remark]], bills: Collection[str]) -> Iterator[Notice]:
    """From each file's remarks. Those that may point to a slip are never passed over."""
    alike: dict[object, list[tuple[str, str]]] = {}
    for at, (file, (topic, text)) in enumerate(remarks):
        is_routine = file in bills and topic in (Topic.ROWS_ASIDE, Topic.COLUMNS)
        key = (posixpath.dirname(file), _FIGURE.sub("", text.removeprefix(file))) if is_routine else at
        alike.setdefault(key, []).append((file, text))
    for said in alike.values():
        if (count := len({file for file, _ in said})) >= _FEWEST:
            file, text = said[0]
            others = f"The like holds for {counted(count - 1, 'other file')} beside it"
            said = [(file, f"{text} {others}, as `savefold inspect` shows.")]
        yield from (Notice(message=text, file=file) for file, text in said)
