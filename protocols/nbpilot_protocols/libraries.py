"""What the built-in engine's cells ask of a kernel, and the words for what one lacks."""

import re
from collections.abc import Iterable, Mapping

OLDEST_PYTHON = "3.10"
FLOORS = {
    "pandas": "2.2",
    "numpy": "1.26",
    "matplotlib": "3.8",
    "scipy": "1.11",
    "scikit-learn": "1.4",
    "joblib": "1.3",
    "statsmodels": "0.14",
    "lightgbm": "4.1",
    "duckdb": "1.0",
}
"""The oldest release of each that the cells have run on."""

_DISTRIBUTIONS = {"sklearn": "scikit-learn", "python_calamine": "python-calamine"}
_IMPORT = r"(?m)^\s*(?:from ([\w.]+) import|import ([\w., ]+))"


def distribution(module: str) -> str:
    return _DISTRIBUTIONS.get(module, module)


def imported_modules(sources: Iterable[str]) -> list[str]:
    """The top-level modules that the code imports."""
    found = (
        name.split()[0].partition(".")[0]
        for source in sources
        for match in re.finditer(_IMPORT, source)
        for name in (match[1] or match[2]).split(",")
        if name.strip()
    )
    return sorted(set(filter(None, found)))


def is_older(version: str, floor: str) -> bool:
    """A version that has no number is given the benefit of the doubt."""
    has, needs = ([int(part) for part in re.findall(r"\d+", each)[:2]] for each in (version, floor))
    return bool(has) and has < needs


def lacking(versions: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """Those of the distributions that are absent from `versions`, or too old."""
    return [
        name
        for name in dict.fromkeys(names)
        if name not in versions or is_older(versions[name], FLOORS.get(name, "0"))
    ]


def shortfall(versions: Mapping[str, str], names: Iterable[str], purpose: str) -> str | None:
    """A sentence to follow "The", with the command that mends it. None if nothing is lacking."""
    wanted = {n: f"{n}>={FLOORS[n]}" if n in FLOORS else n for n in lacking(versions, names)}
    if not wanted:
        return None
    listed = [
        requirement + (f" (it has {versions[name]})" if name in versions else "")
        for name, requirement in wanted.items()
    ]
    quoted = " ".join(f'"{requirement}"' for requirement in wanted.values())
    return (
        f"kernel lacks {', '.join(listed)}, which {purpose} needs. "
        f"In the kernel's environment, run: pip install {quoted}"
    )
