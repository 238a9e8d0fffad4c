"""The files that are no part of a bundle. This imports nothing heavy, so that commands start quickly."""

import re
from fnmatch import fnmatchcase

ARCHIVE = "archive"
"""The folder in bundles/ that holds finished projects."""

# Dot-files, what editors, office suites and sync tools leave beside a file while they work on it (the numbers
# are vim's probes), and the folders that file servers keep for themselves.
_TEMPORARY = re.compile(
    r"^[.~]|^#.*#$|~$|___jb_\w+___$|^(4913|5036|5159|5282|thumbs\.db|desktop\.ini)$"
    r"|^(lost\+found|@eadir|\$recycle\.bin|#recycle|#snapshot|system volume information)$"
    r"|\.(sw[a-p]|tmp|temp|bak|part|partial|filepart|crdownload|crswap|kate-swp|lock|lck)$",
    re.IGNORECASE,
)
_NEVER_READ = re.compile(
    r"\.(png|jpe?g|gif|bmp|tiff?|heic|webp|svg|ico|mp[34]|mov|avi|mkv|wav|dwg|dxf|ifc|rvt|la[sz])$",
    re.IGNORECASE,
)


def temporary(name: str) -> bool:
    """`name` is one file's or folder's, without its path."""
    return _TEMPORARY.search(name) is not None


def never_read(path: str) -> bool:
    return _NEVER_READ.search(path) is not None or any(map(temporary, path.split("/")))


# What Syncthing, Dropbox, Nextcloud, Google Drive, pCloud, Resilio and file managers add to a copy's name.
_COPY_MARK = re.compile(
    r"\.sync-conflict-[\w-]+| ?\([^()]*(conflict|konflikt|conflit)[^()]*\)|_conflict-[\d-]+"
    r"| ?\[conflict(ed)?( \d+)?\]|\.conflict(ed)? ?\d*$"
    r"|^copy (\(\d+\) )?of "
    r"|( - | |[-_])(copy|kopie?|copie|copia)( \d+)?(?=( ?\(\d+\))?$)| ?\((\d{1,3}|(another )?copy( \d+)?)\)$",
    re.IGNORECASE,
)
# Of those, the marks that no person would choose.
_CONFLICT_COPY = re.compile(
    r"conflict(ed)? copy|\.sync-conflict-|_conflict-\d{8}|-\d{4}_\w*conflict(_\d+)?$"
    r"|[(\[](sf|case |selective sync )?conflict(ed)?( \d+)?[)\]]|\(sfconflict |\.conflict(ed)? ?\d*$"
    r"|.-(desktop|laptop)-(?-i:(?=[A-Z]*\d)[A-Z\d]{7,8})(-\d+)?$"
    r"|\(.*(konflikt|conflict|conflit).*\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
# OneDrive adds the computer's name and no other mark.
_COMPUTER = re.compile(r"(?=-([A-Z][A-Z\d-]{3,}|.*(MacBook|iMac).*)$)")


def is_conflict_copy(stem: str) -> bool:
    """Whether a sync tool surely made this file or folder, to keep one of two versions."""
    return _CONFLICT_COPY.search(stem) is not None


def copied_from(stem: str) -> set[str]:
    """The names that this one may be a copy of. Only the content can tell whether it is."""
    return {original_name(stem), *(stem[: mark.start()] for mark in _COMPUTER.finditer(stem))} - {stem, ""}


def original_name(stem: str) -> str:
    """A name, without its path and suffix, less the marks of a copy. It is unchanged if it has none."""
    return _COPY_MARK.sub("", stem)


def stems(name: str) -> list[str]:
    """The shorter names that this one could have been made from, by adding words."""
    return [name[: gap.start()] for gap in re.finditer("[- _.]", name)]


def is_award(path: str) -> bool:
    """Whether a bundle's file holds what the estimate led to. Such a file is never part of the baseline."""
    return path.casefold().startswith("award/")


def folders_of(path: str) -> list[str]:
    """Those that it lies in, at any depth."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def is_pattern(name: str) -> bool:
    return not {*name}.isdisjoint("*?[")


def matches(path: str, pattern: str) -> bool:
    """In any case. `*` crosses folders, and the pattern is also tried on the file's own name."""
    path, pattern = path.casefold(), pattern.strip().replace("\\", "/").lstrip("/").casefold()
    pattern = pattern.removeprefix("./")
    names = (path, path.rpartition("/")[2])
    return any(fnmatchcase(name, each) for name in names for each in (pattern, pattern.replace("**/", "")))
