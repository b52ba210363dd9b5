"""The files that `nbpilot export` writes. Each form imports what it needs, as all are slow to."""

from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_client.export import gitignore
from nbpilot_client.files import write_atomically
from nbpilot_client.kernels import reserved
from nbpilot_client.store import journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_protocols.result import Result

_SUFFIXES = (".ipynb", ".py", ".html", ".md", ".docx", ".xlsx")


def write_export(folder: Path, output: Path | None) -> Path:
    output = output or folder / gitignore.EXPORT
    if (suffix := output.suffix.lower()) not in _SUFFIXES:
        raise InputError(f"--output: expected a name that ends in {', '.join(_SUFFIXES)}")
    ledger, path = journal.finished_ledger(folder), output.parent.resolve() / output.name
    for run in path.parents:
        if (run / journal.FILE).is_file() and path.relative_to(run).parts[0] in reserved.NAMES:
            raise InputError(f"--output: {output} is a part of the run in {run}")
    content = _content(suffix, ledger, result_of(ledger, folder.resolve()))
    try:
        write_atomically(output, content)
    except OSError as error:
        raise InputError(f"--output: cannot write {output}: {error.strerror}") from None
    return output


def _content(suffix: str, ledger: Ledger, result: Result) -> bytes:
    if suffix == ".html":
        from nbpilot_client.export.ipynb import notebook_of
        from nbpilot_client.export.report import report_of

        return report_of(ledger, notebook_of(ledger), result).encode()
    if suffix == ".md":
        from nbpilot_client.export.document import markdown_of

        return markdown_of(ledger, result).encode()
    from nbpilot_client.export.clean import clean_notebook, clean_script

    return clean_script(ledger) if suffix == ".py" else clean_notebook(ledger)
