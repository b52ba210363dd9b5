"""Runs inside the kernel. The client sends this file's text, so it may import only the standard
library, and must suit the older Pythons that a remote kernel may have (3.8 and up)."""

from __future__ import annotations

import builtins
import functools
import importlib.util
import inspect
import json
import math
import os
import sys
import types
import warnings
from itertools import islice
from typing import Any

MARK = "\x02nbpilot\x03"
MAX_VARIABLES = 100
SMALL = 2000
NEWEST, SMALL_IF_NEW = 5, 8000
MAX_NAMED_COLUMNS = 40
MAX_ROWS_READ = 50
_KNOWN_ORIGINS = ("builtins", "numpy", "pandas", "datetime", "decimal", "pathlib", "collections")

# The cells that this kernel has begun. It is kept when the module is sent a second time.
_trail: dict[str, Any] = globals().get("_trail", {"cells": [], "is_open": False})
_lent: dict[str, Any] = {}  # functions of ours that a criterion may call


def answer(request: str) -> None:
    namespace, calls = sys._getframe(1).f_globals, json.loads(request)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        replies = [globals()[name](namespace, *arguments) for name, *arguments in calls]
    print(MARK + json.dumps(replies) + MARK)


def check(namespace: dict[str, Any], expressions: list[str]) -> list[dict[str, Any]]:
    def truth(value: Any) -> bool:
        if callable(value) or isinstance(value, types.GeneratorType):
            raise TypeError(f"it gives a {type(value).__name__}, which would always be true")
        return bool(value) and bool(value == value)  # NaN is no pass

    return _evaluated(namespace, expressions, truth)


def lend(namespace: dict[str, Any], name: str, source: str, cells: list[str]) -> None:
    """Makes a function of `source` known to criteria. It is given the cells that have run."""
    _lent[name] = functools.partial(_module(source)[name], source, cells, namespace)


def delegate(namespace: dict[str, Any], name: str, source: str, *arguments: Any) -> Any:
    """Calls a function of `source`, with what criteria can see."""
    return _module(source)[name](_scope(namespace), *arguments)


def trial(namespace: dict[str, Any], source: str, order: dict[str, Any]) -> Any:
    """Scratch code: see `trial_source`."""
    return _module(source)["trial"](namespace, source, order)


@functools.lru_cache
def _module(source: str) -> dict[str, Any]:
    module: dict[str, Any] = {"__name__": __name__}
    exec(source, module)
    return module


def evaluate(namespace: dict[str, Any], expressions: list[str]) -> list[dict[str, Any]]:
    def plain(value: Any) -> Any:
        if _is_a(value, "pandas", "DataFrame"):
            return _for_reading(value)
        if _is_a(value, "pandas", "Series"):
            value = value.tolist()
        return _plain(value if _is_known(value) else str(value), _Budget(20000))

    return _evaluated(namespace, expressions, plain)


def inventory(namespace: dict[str, Any], with_values: bool) -> dict[str, Any]:
    """The newest public variables: small ones by value, the others by type and shape."""
    hidden = _hidden()
    names = (
        name
        for name in reversed(list(namespace))
        if not name.startswith("_")
        and not isinstance(namespace[name], types.ModuleType)
        and not (name in hidden and hidden[name] is namespace[name])
        and not _is_imported(namespace[name])
    )
    newest = list(islice(names, MAX_VARIABLES))
    limits = {name: SMALL_IF_NEW if at < NEWEST else SMALL for at, name in enumerate(newest)}
    return {
        name: _small(namespace[name], limits[name]) if with_values else _outline(namespace[name])
        for name in reversed(newest)
    }


def look(namespace: dict[str, Any], rules: dict[str, str], limit: int) -> dict[str, Any]:
    """Each existing variable by its rule: `whole`, or a summary of the context filter."""
    seen = {}
    for name in [name for name in namespace if name in rules]:  # oldest first
        try:
            seen[name] = _whole(_summarized(namespace[name], rules[name]), limit)
        except Exception:
            seen[name] = _outline(namespace[name])
    return seen


def origins(namespace: dict[str, Any], names: list[str]) -> dict[str, str]:
    """What sort of thing each existing name holds: see `side_effects`."""
    simple = (str, bytes, int, float, complex, range, type(None))

    def sort(value: Any) -> str:
        if isinstance(value, types.ModuleType):
            return "module"
        if isinstance(value, simple):
            return "simple"
        if type(value) in (list, tuple, set, dict):
            items = value.values() if isinstance(value, dict) else value
            return "simple" if all(isinstance(item, simple) for item in items) else "other"
        if _is_imported(value):
            return "imported"
        is_data = hasattr(value, "shape") and _origin(value) in ("pandas", "numpy")
        return _origin(value) if is_data else "other"

    return {name: sort(namespace[name]) for name in names if name in namespace}


def show(namespace: dict[str, Any], name: str) -> str:
    """A variable as a person would see it."""
    if name not in namespace:
        return f"There is no variable {name!r}."
    return _text(repr(namespace[name])[:100000])


def leave_trail(namespace: dict[str, Any], finished: int, begun: dict[str, Any] | None) -> None:
    _trail["cells"][finished:] = [begun] if begun else []
    _trail["is_open"] = bool(begun)


def read_trail(namespace: dict[str, Any]) -> dict[str, Any]:
    return _trail


def forget(namespace: dict[str, Any], names: list[str]) -> None:
    for name in names:
        namespace.pop(name, None)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")


def environment(namespace: dict[str, Any], modules: list[str]) -> dict[str, Any]:
    """Python's version, the distribution and version behind each module, and those not there."""
    from importlib import metadata

    usual = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "PyYAML"}
    versions, missing = {}, []
    for module in modules:
        if not (sys.modules[module] if module in sys.modules else importlib.util.find_spec(module)):
            missing.append(usual.get(module, module))
        elif module not in getattr(sys, "stdlib_module_names", ()):
            try:
                versions[usual.get(module, module)] = metadata.version(usual.get(module, module))
            except metadata.PackageNotFoundError:
                known: Any = getattr(metadata, "packages_distributions", dict)()
                owners = known.get(module, [])
                versions.update({owner: metadata.version(owner) for owner in owners[:1]})
    return {"python": sys.version.split()[0], "versions": versions, "missing": missing}


def lightgbm_loads(namespace: dict[str, Any]) -> bool:
    """Its wheel needs an OpenMP library of the system's, which a bare machine may not have."""
    import ctypes
    from pathlib import Path

    spec = importlib.util.find_spec("lightgbm")
    if not (spec and spec.origin):
        return False
    try:
        for library in Path(spec.origin).parent.glob("*/lib_lightgbm.*"):
            ctypes.CDLL(str(library))
    except OSError:
        return False
    return True


def _scope(namespace: dict[str, Any]) -> dict[str, Any]:
    loaded = {
        "os": os,
        "math": math,
        "np": sys.modules.get("numpy"),
        "pd": sys.modules.get("pandas"),
    }
    # A copy, so that not even `:=` leaves a name behind.
    scope: dict[str, Any] = {name: module for name, module in loaded.items() if module}
    scope.update(namespace, **_lent)
    return scope


def _evaluated(namespace: dict[str, Any], expressions: list[str], convert: Any) -> list[Any]:
    scope, results = _scope(namespace), []
    for expression in expressions:
        try:
            results.append({"value": convert(eval(expression.strip(), scope))})
        except (Exception, SystemExit) as error:
            results.append({"error": _text(f"{type(error).__name__}: {error}"[:500])})
    return results


class _TooBig(Exception):
    def __str__(self) -> str:
        return "the value is too large"


class _Budget:
    """Ends the walk through a big value early, so that its cost does not grow with its size."""

    def __init__(self, characters: int) -> None:
        self.left = characters

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0:
            raise _TooBig


def _plain(value: Any, budget: _Budget) -> Any:
    if _is_a(value, "pandas", "DataFrame") or _is_a(value, "pandas", "Series"):
        return _table(value, budget)
    if _is_a(value, "numpy", "ndarray") or _is_a(value, "pandas", "Index"):
        budget.spend(value.size)
        return _plain(value.tolist(), budget)
    if isinstance(value, dict):
        budget.spend(len(value) + 2)
        return {str(_plain(key, budget)): _plain(item, budget) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset, range)):
        budget.spend(len(value) + 2)
        items = sorted(value, key=str) if isinstance(value, (set, frozenset)) else value
        return [_plain(item, budget) for item in items]
    if isinstance(value, (str, bytes)):
        budget.spend(len(value) + 2)
        return _text(value if isinstance(value, str) else repr(value))
    # Turning an unknown object into text may take any time.
    scalar = _scalar(value) if _is_known(value) else f"<{type(value).__name__}>"
    budget.spend(len(str(scalar)))
    return scalar


def _scalar(value: Any) -> Any:
    if _is_a(value, "numpy", "number") or _is_a(value, "numpy", "bool_"):
        value = value.item() if value.dtype.kind != "m" else str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    return _text(str(value))


def _table(table: Any, budget: _Budget) -> dict[str, Any]:
    budget.spend(table.size)
    if table.ndim == 1:
        parts = {"data": table.tolist()}
    else:
        parts = {
            "columns": [str(name) for name in table.columns],
            "dtypes": [str(dtype) for dtype in table.dtypes],
            "data": list(table.itertuples(index=False, name=None)),
        }
    parts["index"] = table.index.tolist()
    return {"type": type(table).__name__, "shape": list(table.shape), **_plain(parts, budget)}


def _for_reading(table: Any) -> dict[str, Any]:
    """Its first rows, with row labels as columns unless they only count."""
    start = table.head(MAX_ROWS_READ).copy()
    start.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else name
        for name in start.columns
    ]
    labels = start.index
    if any(labels.names) or getattr(labels.dtype, "kind", "") != "i":
        for level in reversed(range(labels.nlevels)):
            name = labels.names[level] or ""
            start.insert(0, name, labels.get_level_values(level), allow_duplicates=True)
    return {**_table(start, _Budget(20000)), "shape": list(table.shape)}


def _small(value: Any, limit: int) -> Any:
    if _is_known(value):
        try:
            return _plain(value, _Budget(limit))
        except Exception:
            pass
    return _outline(value)


def _whole(value: Any, limit: int) -> Any:
    """The value, or as much of its start as fits."""
    value = value if _is_known(value) else str(value)
    try:
        return _plain(value, _Budget(limit))
    except _TooBig:
        if not hasattr(value, "__len__"):
            value = str(value)
    kept = min(len(value), limit)
    while kept:
        kept //= 2
        try:
            start = _plain(_sliced(value, slice(kept)), _Budget(limit))
        except _TooBig:
            continue
        parts = start if hasattr(value, "iloc") else None
        cut = f"the first {kept:,} of {len(value):,}"
        return {**(parts or {"data": start}), **_shape(value), "cut": cut}
    return {**_outline(value), "cut": "too large to show any of it"}


def _summarized(value: Any, rule: str) -> Any:
    if rule == "whole":
        return value
    if rule == "shape_only":
        return _outline(value)
    if rule == "describe_only":
        pandas = importlib.import_module("pandas")
        table = value if hasattr(value, "describe") else pandas.DataFrame(value)
        return table.describe()
    if rule == "head_only":
        return _sliced(value, slice(5))
    return _sliced(value, slice(max(len(value) - int(rule.split("_")[1]), 0), None))


def _sliced(value: Any, part: slice) -> Any:
    if isinstance(value, dict):
        return dict(islice(value.items(), part.start, part.stop))
    if isinstance(value, (set, frozenset)):
        return list(islice(value, part.start, part.stop))
    return getattr(value, "iloc", value)[part]


def _outline(value: Any) -> dict[str, Any]:
    outline = _shape(value)
    if _is_a(value, "pandas", "DataFrame"):
        # Both ends: columns that a cell has added come last.
        places, half = range(value.shape[1]), MAX_NAMED_COLUMNS // 2
        shown = sorted({*places[:half], *places[-half:]})
        outline["columns"] = [_text(str(name)) for name in value.columns[shown]]
        outline["dtypes"] = [str(dtype) for dtype in value.dtypes.iloc[shown]]
    elif _is_a(value, "pandas", "Series") or _is_a(value, "numpy", "ndarray"):
        outline["dtype"] = str(value.dtype)
    elif isinstance(value, types.FunctionType):
        outline["parameters"] = list(inspect.signature(value).parameters)
    return outline


def _shape(value: Any) -> dict[str, Any]:
    shape: dict[str, Any] = {"type": type(value).__name__}
    if isinstance(value, (str, bytes, list, tuple, set, dict)):
        shape["shape"] = [len(value)]
    elif _origin(value) in ("numpy", "pandas", "scipy", "polars"):
        sizes = getattr(value, "shape", None)
        if isinstance(sizes, tuple):
            shape["shape"] = [int(size) for size in sizes]
    return shape


def _origin(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


def _is_known(value: Any) -> bool:
    is_plain = isinstance(value, (dict, list, tuple, str, int, float))
    return is_plain or (_origin(value) in _KNOWN_ORIGINS and not callable(value))


def _is_imported(value: Any) -> bool:
    is_code = isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType))
    return is_code and value.__module__ != "__main__"


def _is_a(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _hidden() -> dict[str, Any]:
    shell = getattr(builtins, "get_ipython", lambda: None)()
    return dict(getattr(shell, "user_ns_hidden", {}))


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()
