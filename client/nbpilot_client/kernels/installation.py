"""Finds the files that a Python interpreter needs, and no more than those."""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbpilot_client.errors import InputError

# Never a prefix as a whole: it can be a checkout (`python -m venv .`), or the home folder.
PARTS_OF_PREFIX = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "pyvenv.cfg")

_QUESTION = """
import json, site, sys
finders = [m for name, m in sys.modules.items() if name.startswith("__editable__")]
print(json.dumps({
    "prefixes": [sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix],
    "path": [entry for entry in sys.path if entry],
    "mapped": [path for m in finders for path in getattr(m, "MAPPING", {}).values()],
    "user_base": site.USER_BASE if site.USER_SITE in sys.path else None,
}))
"""


@dataclass(frozen=True)
class Installation:
    paths: frozenset[Path]
    user_base: str | None  # where `pip install --user` put packages, if it did


@cache
def installation_of(python: str) -> Installation:
    try:
        answer = subprocess.run(
            [python, "-E", "-c", _QUESTION], cwd="/", capture_output=True, check=True, timeout=60
        )
        found = json.loads(answer.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise InputError(f"{python} does not run as a Python interpreter") from None
    paths = {Path(path) for path in found["mapped"]}
    for prefix in map(Path, found["prefixes"]):
        paths |= {prefix / part for part in PARTS_OF_PREFIX}
        if not Path.home().is_relative_to(prefix) and prefix != Path.home() / ".local":
            paths.add(prefix / "share")  # which in those two holds the user's own data
    for entry in map(Path, found["path"]):
        if not any(map(entry.is_relative_to, paths)):
            paths |= set(_importable(entry))
    return Installation(frozenset(filter(Path.exists, paths)), found["user_base"])


def links_to(program: Path) -> Iterator[Path]:
    """The program, and each link on the way to its file."""
    yield program
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))
        yield program


def _importable(entry: Path) -> Iterator[Path]:
    """Of an editable install, only the packages: the checkout around them may hold secrets."""
    if entry.name in ("site-packages", "dist-packages") or entry.is_file():
        yield entry
    else:
        yield from (marker.parent for marker in entry.glob("*/__init__.py"))
