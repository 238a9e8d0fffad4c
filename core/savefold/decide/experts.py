"""Who may decide, and whose signatures an approval needs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from savefold.common.errors import InputError
from savefold.common.values import Many, Value
from savefold.decide.verdict import Text, Verdict, signer_of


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
    experts: Sequence[Expert], verdict: Verdict, project: str, owner: Sequence[str], others_can_write: bool
) -> Expert:
    """`owner` holds the names of the file's owner: the account, then its number. Raises `InputError`."""
    named = [expert for expert in experts if expert.signer == verdict.signer]
    owned = [expert for expert in named if expert.account in owner]
    allowed = [expert for expert in owned if expert.decides_on(project)]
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
