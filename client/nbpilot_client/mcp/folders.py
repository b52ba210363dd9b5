"""What an agent may name: files and runs under the server's folders, and the user's databases."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nbpilot_client.databases.address import is_url, masked
from nbpilot_client.errors import InputError
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.runner.placement import default_folder
from nbpilot_client.store import journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.request import Run


class Folders:
    def __init__(
        self, roots: Sequence[Path], runs: Path | None, databases: Mapping[str, str]
    ) -> None:
        """Relative paths start from the first root, which by default holds the runs."""
        self.roots, self.databases = [root.expanduser().resolve() for root in roots], databases
        if absent := [root for root in self.roots if not root.is_dir()]:
            raise InputError(f"{absent[0]} is not a folder")
        self.runs = runs.expanduser().resolve() if runs else self._inside(self.roots[0] / "runs")
        if self.runs.exists() and not self.runs.is_dir():
            raise InputError(f"--runs: {self.runs} is a file, not a folder")
        if not any(map(self.runs.is_relative_to, self.roots)):
            self.roots.append(self.runs)

    def data(self, name: str) -> Path | str:
        """A file, or the URL of a database."""
        if name in self.databases:
            return self.databases[name]
        if is_url(name):  # It is not repeated, as it may hold a password.
            known = f" Here there are: {', '.join(self.databases)}." * bool(self.databases)
            raise InputError(
                "A URL is not read. Give a file, or the name of a database that the user chose "
                f"with `nbpilot mcp --database NAME=URL`.{known}"
            )
        path = self._path(name)
        self._inside(path, masked(name))
        return path

    def require_sources(self, sources: Sequence[str]) -> None:
        """Of a run that has asked for its tables, and has yet to read them."""
        for source in sources:
            if is_url(source):  # Its password was not kept, and anyone may have written it.
                raise InputError("Start anew, with your choice of tables in `table`.")
            self._inside(Path(source).absolute())

    def new_run(self, run: Run) -> Path:
        """The folder is made at once, so that no other call takes its name."""
        folder = self._inside(default_folder(run, self.runs))
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            raise InputError(f"Cannot make {folder}: {error.strerror}. See --runs.") from None
        return folder

    def run(self, name: str) -> tuple[Path, Ledger]:
        """From its path, or its name among the runs. Nothing in it leads out of the folders."""
        is_bare = Path(name).name == name != ".." and not self._path(name).is_dir()
        folder = self._inside(self.runs / name if is_bare else self._path(name), name)
        self._inside(folder / journal.FILE)
        if not (folder / journal.FILE).is_file():
            raise InputError(f"{name} holds no run. `get_run` with no `run` lists them.")
        for path in folder.rglob("*"):
            # A large input is linked. Through any other link, a write would land outside the run.
            is_input = path.parent == folder / INPUTS
            if path.is_symlink() and not (is_input and self._inside(path).is_file()):
                raise InputError(f"The run is not opened, since {path} is a link.")
        ledger = journal.committed_ledger(folder)
        for listed in (*ledger.started.inputs, *ledger.tables, *ledger.findings.tables.values()):
            if Path(listed).anchor or ".." in Path(listed).parts:
                raise InputError(f"The run is not opened, since it names {listed}, outside it.")
        return folder, ledger

    def _path(self, name: str) -> Path:
        if "\0" in name:
            raise InputError("A path cannot hold a null character.")
        return self.roots[0] / (Path.home() / name[2:] if name.startswith("~/") else name)

    def _inside(self, path: Path, shown: str | None = None) -> Path:
        """The message is the same whether or not there is such a file."""
        try:
            real = path.resolve()
        except (OSError, RuntimeError):
            raise InputError(f"{shown or path}: its links go round in a circle.") from None
        if not any(map(real.is_relative_to, self.roots)):
            raise InputError(
                f"{shown or path} is, or leads, outside the folders that this server may read: "
                f"{', '.join(map(str, self.roots))}."
            )
        return real
