"""The files that `nbpilot export` writes."""

from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_client.export import gitignore, report
from nbpilot_client.export.clean import MARK, clean_notebook, clean_script
from nbpilot_client.files import write_atomically
from nbpilot_client.kernels import reserved
from nbpilot_client.store import journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of

_SUFFIXES = (".ipynb", ".py", ".html", ".md", ".docx", ".xlsx")


def write_export(folder: Path, output: Path | None) -> Path:
    output = output or _default(folder)
    if (suffix := output.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"--output: expected a name that ends in {', '.join(_SUFFIXES)}")
    ledger, path = journal.finished_ledger(folder), output.parent.resolve() / output.name
    for run in path.parents:
        if (run / journal.FILE).is_file() and path.relative_to(run).parts[0] in reserved.NAMES:
            raise InputError(f"--output: {output} is a part of the run in {run}")
    content = _content(suffix[1:], ledger, folder.resolve())
    try:
        write_atomically(output, content)
    except OSError as error:
        raise InputError(f"--output: cannot write {output}: {error.strerror}") from None
    return output


def _default(folder: Path) -> Path:
    """Nobody asked for this name, so only an earlier export gives way to it."""
    path = folder / gitignore.EXPORT
    if path.is_file() and MARK.encode() not in path.read_bytes():
        raise InputError(f"{path} is there already, and is no export; name a file with --output")
    return path


def _content(form: str, ledger: Ledger, folder: Path) -> bytes:
    if form == "md":
        from nbpilot_client.export.document import markdown_of  # slow to import

        return markdown_of(ledger, result_of(ledger, folder)).encode()
    if form in report.FILES:
        return report.written(form, ledger, folder)
    return clean_script(ledger) if form == "py" else clean_notebook(ledger)
