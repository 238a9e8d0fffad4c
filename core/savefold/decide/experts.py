"""Who may decide, and whose signatures an approval needs."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.common.values import Many, Text, Value

_UNSPOKEN = re.compile(r"[\s!-/:-@\[-`{-~\u00ad\u0300-\u036f\u200b-\u206f]+")
"""Spaces, punctuation, accents and invisible characters."""
_PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"})


@lru_cache(maxsize=4096)
def signer_of(name: str) -> str:
    """One spelling for a person: `Ann Lee`, `ann-lee`, `Ann.Lée` and `Lee, Ann` are the same."""
    surname, _, given = unicodedata.normalize("NFKD", plain(name)).partition(",")
    return _UNSPOKEN.sub("", given + surname).translate(_PLAIN_LETTERS) or plain(name)


def count_people(names: Iterable[str]) -> int:
    """Never too many: names also count once that differ only in their order, or by a mail domain."""
    by_signer = {signer_of(name): name.partition("@")[0] or name for name in names}
    words = (sorted(map(signer_of, re.findall(r"[^\s._,-]+", name))) for name in by_signer.values())
    return min(len({"".join(some) for some in words}), len(set(map(signer_of, by_signer.values()))))


class Expert(Value):
    name: Text
    account: Text
    """The account that must own this expert's verdict files."""
    roles: Many[str] = ()
    projects: Many[str] = ("*",)

    @property
    def signer(self) -> str:
        return signer_of(self.name)

    def decides_on(self, folder: str) -> bool:
        """A project that is moved into the archive keeps its experts."""
        names = (folder, folder.rpartition("/")[2])
        return any(fnmatchcase(name, pattern) for name in names for pattern in self.projects)


def authorise(
    experts: Sequence[Expert], name: str, project: str, owner: Sequence[str], others_can_write: bool
) -> Expert:
    """`owner` holds the names of the file's owner: the account, then its number. Raises `InputError`."""
    named = [expert for expert in experts if expert.signer == signer_of(name)]
    owned = [expert for expert in named if expert.account in owner]
    allowed = [expert for expert in owned if expert.decides_on(project)]
    if not named:
        raise InputError(f"`{name}` is not a listed expert", "Check the name, or ask the admin.")
    if not owned:
        raise InputError(
            f"the file's owner is the account `{owner[0]}`, which is not that of `{name}`",
            "Save the file from your own account.",
        )
    if others_can_write:
        raise InputError("other accounts can write this file", "Run `chmod go-w` on it.")
    if not allowed:
        raise InputError(f"`{name}` may not decide on the project `{project}`", "Ask the admin.")
    return allowed[0]
