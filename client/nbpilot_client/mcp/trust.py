"""Whose code a run folder holds, and so where it may run.

To verify, resume or follow up a run is to execute the cells in its journal, and a folder may have
come from anyone. So the server keeps a digest of each journal as it left it, away from the folders
that an agent can write in. Any other journal's cells run only in the sandbox.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from nbpilot_client.errors import InputError
from nbpilot_client.files import sha256, write_atomically
from nbpilot_client.kernels import sandbox
from nbpilot_client.store import journal
from nbpilot_client.store.records import Setup


def require_local(setup: Setup) -> None:
    """A journal also says which program is its kernel, and which servers get the data."""
    if setup.kernel or setup.is_remote or setup.planning_url or setup.generating_url:
        raise InputError(
            "This run uses a kernel or a server of the user's, which this server does not start or "
            "call. `get_run` still reads it, and the nbpilot command can take it further."
        )


@contextmanager
def executing(folder: Path, sandboxed: bool | None) -> Iterator[bool | None]:
    """Gives whether the run in `folder`, or a new one, is to work in the sandbox."""
    file, seal = folder / journal.FILE, _seal(folder)
    is_own = not file.exists() or (seal.is_file() and seal.read_text() == sha256(file))
    if sandboxed is None and not is_own:
        if reason := sandbox.unavailable():
            raise InputError(
                "This run was written or changed by something other than this server, so its code "
                f"may run only in the sandbox, and {reason}. `get_run` still reads it. If the user "
                "trusts it, they can use the nbpilot command, or give this server --no-sandbox."
            )
        sandboxed = True
    try:
        yield sandboxed
    finally:
        if is_own:
            with suppress(OSError):  # Without its digest, a run is merely treated as a stranger's.
                digest = sha256(file)
                seal.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(seal, digest.encode())


def _seal(folder: Path) -> Path:
    return Path(click.get_app_dir("nbpilot"), "mcp", hashlib.sha256(bytes(folder)).hexdigest())
