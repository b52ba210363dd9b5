"""A notebook or a script in a zip, with what it needs to run: its data and its libraries."""

import re
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any, Literal

import orjson

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import NOTEBOOK, REQUIREMENTS
from nbpilot_client.export.script import script_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.libraries import distribution, imported_modules

SCRIPT = "notebook.py"

# What pandas imports only when a cell calls for it.
_UNSPOKEN = {
    "pyarrow": r"\bpandas\b",
    "python-calamine": r"calamine",
    "openpyxl": r"openpyxl|to_excel|(read_excel|ExcelFile)\((?![^)]*calamine)",
    "pyreadstat": r"read_spss",
    "zstandard": r"\.zst\b|\bzstd\b",
    "fsspec": r"\b(zip|tar)://",
    "lxml": r"read_(xml|html)",
    "jinja2": r"(?<!plt)\.style\b",
    "matplotlib": r"\.(plot|hist|boxplot)\b",
    "scipy": r"spearman|kendall|\.(kde|density)\(",
    "tabulate": r"to_markdown",
}


def write_bundle(
    ledger: Ledger, folder: Path, notebook: dict[str, Any], form: Literal["ipynb", "py"], to: Path
) -> None:
    cells = notebook["cells"]
    if form == "py":
        name, content = SCRIPT, script_of(notebook)
        code, run = content, f"python {SCRIPT}"
    else:
        kernel = notebook["metadata"]["kernelspec"] | {"name": "python3"}  # which all Jupyters have
        notebook = notebook | {"metadata": notebook["metadata"] | {"kernelspec": kernel}}
        name, content = NOTEBOOK, orjson.dumps(notebook, option=orjson.OPT_INDENT_2).decode()
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        code = "\n".join([*sources, "import ipykernel"])
        run = f"pip install jupyterlab\n    jupyter lab {NOTEBOOK}"
    environment = ledger.ended.environment if ledger.ended else {}
    with zipfile.ZipFile(
        to, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as bundle:
        bundle.writestr(name, content)
        bundle.writestr(REQUIREMENTS, _requirements(code, environment))
        bundle.writestr("README.md", _instructions(run, environment.get("Python")))
        for path in ledger.started.inputs:
            if not (folder / path).is_file():
                raise InputError(f"the run's folder no longer has {path}")
            bundle.write(folder / path, path)


def _requirements(code: str, versions: dict[str, str]) -> str:
    """Pinned to what the run used, where that is known."""
    code = re.sub(r"(?m)^#.*", "", code)
    owners = packages_distributions()
    modules = set(imported_modules([code])) - sys.stdlib_module_names
    names = {owners.get(module, [distribution(module)])[0] for module in modules}
    names |= {name for name, sign in _UNSPOKEN.items() if re.search(sign, code)}
    pins = (f"{name}=={versions[name]}" if name in versions else name for name in names)
    return "".join(f"{pin}\n" for pin in sorted(pins))


def _instructions(run: str, python: str | None) -> str:
    return (
        "# To run this analysis\n\n"
        f"In this folder, with Python {python or '3.10 or later'}:\n\n"
        f"    pip install -r {REQUIREMENTS}\n    {run}\n\n"
        "It reads the files under `data/`, which are a copy of your data.\n"
    )
