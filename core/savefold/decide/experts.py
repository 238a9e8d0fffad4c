"""Who may decide, and whose signatures an approval needs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.common.values import Many, Value
from savefold.decide.verdict import Text, Verdict


class Expert(Value):
    name: Text
    account: Text
    """The account that must own this expert's verdict files."""
    roles: Many[str] = ()
    projects: Many[str] = ("*",)


def authorise(
    experts: Sequence[Expert], verdict: Verdict, project: str, owner: Sequence[str], others_can_write: bool
) -> Expert:
    """`owner` holds the names of the file's owner: the account, then its number. Raises `InputError`."""
    named = [expert for expert in experts if plain(expert.name) == verdict.who]
    owned = [expert for expert in named if expert.account in owner]
    names = project, project.rpartition("/")[2]  # Archiving a project takes it from none of its experts.
    allowed = [e for e in owned if any(fnmatchcase(n, pattern) for pattern in e.projects for n in names)]
    if not named:
        raise InputError(f"`{verdict.expert}` is not a listed expert", "Check the name, or ask the admin.")
    if not owned:
        raise InputError(
            f"the file's owner is the account `{owner[0]}`, which is not that of `{verdict.expert}`",
            "Save the file from your own account.",
        )
    if others_can_write:
        raise InputError("other accounts can write this file", "Run `chmod go-w` on it.")
    if not allowed:
        raise InputError(f"`{verdict.expert}` may not decide on the project `{project}`", "Ask the admin.")
    return allowed[0]
