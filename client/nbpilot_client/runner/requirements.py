"""Asks a kernel for what a run cannot do without, and tells the engine what else it has.

What one analysis or another needs is for the engine to say, once it has read the problem.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import probe_source
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.probe import Probe, ProbeFailed
from nbpilot_client.runner.connections import Launch
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.records import Setup
from nbpilot_protocols import libraries
from nbpilot_protocols.request import Run, RunOptions

_BY_ENGINE = {"builtin": ["pandas", "numpy", "matplotlib"], "claude": ["pandas"]}
# What pandas imports for these words of load code.
_BY_READER = {
    r"pd\.read_(parquet|feather|orc)\(": "pyarrow",
    r"pd\.read_spss\(": "pyreadstat",
    r'engine="openpyxl"': "openpyxl",
    r'engine="calamine"': "python_calamine",
    r'compression="zstd"|\.zst"': "zstandard",
}
# What cells import, and what a model may reach for.
_WELL_KNOWN = [
    *("pandas", "numpy", "scipy", "matplotlib", "sklearn", "joblib", "lightgbm", "cloudpickle"),
    *("duckdb", "statsmodels", "pyarrow", "polars", "openpyxl", "seaborn", "plotly", "xgboost"),
    *("catboost", "torch", "shap", "lifelines", "prophet", "pymc", "networkx", "sympy"),
    *("geopandas", "nltk", "spacy"),
]


async def fitted(
    launch: Launch, setup: Setup, engine: str, run: Run, cells: Iterable[Cell] = ()
) -> RunOptions:
    """The run's options, with what this kernel has. `cells` are those that are written already."""
    loading = list(_loaders(run)) if engine in _BY_ENGINE else []
    modules = list(dict.fromkeys([*_WELL_KNOWN, *loading]))
    python, versions = await _environment(launch, setup, modules)
    if engine in _BY_ENGINE and libraries.is_older(python, libraries.OLDEST_PYTHON):
        raise InputError(
            f"the kernel runs Python {python}, and cells need {libraries.OLDEST_PYTHON} or later"
        )
    # A cell may do without what it imports, if the kernel that it first ran in had none either.
    used = (name for name in _used_by(list(cells)) if name in run.options.libraries)
    names = [*_BY_ENGINE.get(engine, []), *map(libraries.distribution, loading), *used]
    if shortfall := libraries.shortfall(versions, names, "this run"):
        raise InputError(f"the {shortfall}")
    optional = ("lightgbm", "duckdb", "statsmodels")
    usable = {name: not libraries.lacking(versions, [name]) for name in optional}
    usable["lightgbm"] &= _lightgbm_suits_scikit_learn(versions)
    return run.options.replace(**usable, libraries=versions)


async def _environment(
    launch: Launch, setup: Setup, modules: list[str]
) -> tuple[str, dict[str, str]]:
    """The versions of Python, and of each module that is there and loads."""
    if not (setup.is_remote or setup.kernel):
        found: dict[str, Any] = probe_source.environment({}, modules)
        loads = probe_source.lightgbm_loads({})
    else:
        await launch.started
        probe = Probe(launch.kernel, setup.cell_timeout)
        try:
            await probe.install()
            found, loads = await probe.calls(["environment", modules], ["lightgbm_loads"])
        except (KernelDied, ProbeFailed) as error:
            raise InputError(f"the kernel does not run Python: {error}") from None
    absent = {*map(libraries.distribution, found["missing"]), *["lightgbm"] * (not loads)}
    present = (name for name in map(libraries.distribution, modules) if name not in absent)
    versions = {libraries.distribution(name): each for name, each in found["versions"].items()}
    return found["python"], {name: versions.get(name, "unknown") for name in present}


def _loaders(run: Run) -> Iterator[str]:
    for file in run.files:
        yield from libraries.imported_modules([file.load_code])
        yield from (name for sign, name in _BY_READER.items() if re.search(sign, file.load_code))


def _used_by(cells: list[Cell]) -> Iterator[str]:
    modules = libraries.imported_modules(cell.source for cell in cells if cell.kind == "code")
    criteria = " ".join(each.expression for cell in cells for each in cell.criteria)
    return map(libraries.distribution, [*modules, *re.findall(r'__import__\("(\w+)"', criteria)])


def _lightgbm_suits_scikit_learn(versions: dict[str, str]) -> bool:
    """scikit-learn 1.6 changed what it expects of other people's estimators."""
    is_old = libraries.is_older(versions.get("lightgbm", ""), "4.6")
    return not is_old or libraries.is_older(versions.get("scikit-learn", ""), "1.6")
