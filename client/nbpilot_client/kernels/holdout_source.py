"""The criterion `never_saw_holdout`. Like `probe_source`, this runs inside the kernel.

It is an experiment. A second process runs the notebook again, and as soon as `holdout` is made,
gives its rows other targets in every table that has them, and half of them other numbers. Code
that learned nothing from those rows predicts the same as before, whatever its model or its words.

That doubles the work, so it is skipped when its result is certain: when no code between the split
and the predictions uses anything that the experiment would change.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import dis
import json
import os
import subprocess
import sys
import tempfile
import types
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_DATA = "data"
_REACHES_ANYWHERE = {"globals", "vars", "eval", "exec", "open", "get_ipython", "__main__"}
_SIMPLE = (str, bytes, int, float, type(None), np.generic, np.ndarray, pd.Index, types.ModuleType)


class SawHoldout(Exception):
    pass


def never_saw_holdout(
    source: str, cells: list[str], namespace: dict[str, Any], *names: str, target: str
) -> bool:
    """Whether the variables `names` owe nothing to the holdout. `source` is this file's text."""
    shell = getattr(builtins, "get_ipython", lambda: None)()
    cells = [shell.transform_cell(cell) if shell else cell for cell in cells]
    holdout, after = namespace.get("holdout"), _around_split(cells, names)[1]
    if not isinstance(holdout, pd.DataFrame) or target not in holdout or not after:
        raise LookupError(
            f"it needs a DataFrame `holdout`, with the column {target!r}, and after it "
            "`predicted`, with the prediction for each of its rows"
        )
    if len(namespace["predicted"]) != len(holdout):
        raise ValueError("`predicted` needs one row for each of `holdout`'s")
    if _is_out_of_reach(after, namespace, target):
        return True
    again = _repeated(source, tuple(cells), names, target)
    real = _outcome(namespace, names, target)
    if len(again.get("rows", [])) != len(holdout):
        raise SawHoldout(
            "the predictions cannot be made without the files, or without what was fitted before "
            f"the split: {again['errors'][:1]}"
        )
    untouched = np.equal(real["rows"], again["rows"])
    for name in names:
        first, second = np.asarray(real[name]), np.asarray(again[name])
        is_by_row = first.shape == second.shape and first.shape[:1] == untouched.shape
        rows = untouched if is_by_row else ...
        if not untouched.any() or not _agree(first[rows], second[rows]):
            raise SawHoldout(
                f"`{name}` changes when the holdout's values do, so it was learned from them, or "
                "with randomness that has no seed"
            )
    return True


def _around_split(cells: list[str], names: tuple[str, ...]) -> tuple[list[Any], list[Any]]:
    """The statements up to the one that makes `holdout`, and from there to the last of `names`."""
    statements = [statement for cell in cells for statement in ast.parse(cell).body]
    split = end = 0
    for place, statement in enumerate(statements, start=1):
        changed = _changed(statement)
        if "holdout" in changed and "holdout" not in _reads(_compiled(statement)):
            split = place
        if changed.intersection(names):
            end = place
    return statements[:split], statements[split:end] if split else []


def _changed(statement: ast.AST) -> set[str]:
    """The global names that it assigns to, in whole or in part."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return {statement.name}
    names = {op.argval for op in _operations(_compiled(statement)) if op.opname == "STORE_NAME"}
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            names |= {"predicted"} & {getattr(node.value, "id", "")}
    return names


def _compiled(statement: Any) -> types.CodeType:
    module = ast.Module([statement], [])
    code: types.CodeType = compile(module, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True)
    return code


def _operations(code: types.CodeType) -> list[dis.Instruction]:
    """Those of its functions and classes come last, as they run later."""
    inner = [each for each in code.co_consts if isinstance(each, types.CodeType)]
    return [*dis.get_instructions(code), *(op for each in inner for op in _operations(each))]


def _reads(code: types.CodeType) -> set[str]:
    """The global names that it uses without having set them."""
    reads, own = set(), set()
    top = len(list(dis.get_instructions(code)))
    for place, op in enumerate(_operations(code)):
        if op.opname == "STORE_NAME" and place < top:
            own.add(op.argval)
        elif op.opname in ("LOAD_NAME", "LOAD_GLOBAL") and op.argval not in own:
            reads.add(op.argval)
    return reads


def _is_out_of_reach(after: list[Any], namespace: dict[str, Any], target: str) -> bool:
    """Whether only the last statement can reach the holdout, and only asks for predictions."""
    holdout, last = namespace["holdout"], after[-1]
    made: set[str] = set()
    remade = {name for statement in after for name in _changed(statement)}
    visited: set[int] = set()

    def is_clean(value: Any, name: str = "") -> bool:
        if isinstance(value, _SIMPLE) or id(value) in visited:
            return True
        if isinstance(value, (pd.DataFrame, pd.Series)):
            return _rows_of(holdout, value, name, target) is None
        if isinstance(value, (list, tuple, set, dict)):
            return all(map(is_clean, value.values() if isinstance(value, dict) else value))
        if isinstance(value, types.FunctionType) and value.__module__ == "__main__":
            visited.add(id(value))
            held = [*(value.__defaults__ or ()), *(value.__closure__ or ())]
            return all(map(is_clean, held)) and keeps_away(value.__code__, set())
        return isinstance(value, (type, types.FunctionType)) and value.__module__ != "__main__"

    def keeps_away(code: types.CodeType, allowed: set[str]) -> bool:
        words = {str(op.argval) for op in _operations(code) if op.opcode in dis.hasname}
        if words & _REACHES_ANYWHERE or any(w.startswith(("read_", "load")) for w in words):
            return False
        inherited = (_reads(code) - allowed) & namespace.keys()
        return all(name not in remade and is_clean(namespace[name], name) for name in inherited)

    for statement in after:
        if not keeps_away(
            _compiled(statement), (made | {"holdout"}) if statement is last else made
        ):
            return False
        made |= _changed(statement)
    call: Any = getattr(last, "value", None)
    if _changed(last) != {"predicted"} or not _only_predicts(call):
        return False
    rows = holdout[:100].copy()
    rows[target] = rows[target].map(_other_targets(holdout[target], namespace, target))
    try:
        code = compile(ast.Expression(call), "<cell>", "eval")
        return _agree(eval(code, {**namespace, "holdout": rows}), namespace["predicted"][:100])
    except Exception:  # the experiment will tell
        return False


def _only_predicts(expression: Any) -> bool:
    calls = [node for node in ast.walk(expression or ast.Pass()) if isinstance(node, ast.Call)]
    return len(calls) == 1 and getattr(calls[0].func, "attr", "") in ("predict", "predict_proba")


def _rows_of(holdout: pd.DataFrame, table: Any, name: str, target: str) -> Any:
    """Which rows of a table with the target are the holdout's; None if none are."""
    table = table.to_frame() if isinstance(table, pd.Series) else table
    if target not in list(table.columns) or not table.columns.is_unique:
        return None
    rows = table.index.isin(holdout.index)
    if rows.any() and holdout.index.is_unique:
        theirs, ours = table[target][rows], holdout[target].loc[table.index[rows]]
        if (theirs.astype(object).to_numpy(na_value=None) == ours.to_numpy()).all():
            return rows
    # Under other row labels, as in a test file. Rows of `train` may be equal by chance.
    shared = [c for c in holdout if c in table and holdout[c].dtype == table[c].dtype]
    if len(shared) < 2 or name == "train":
        return None
    theirs, ours = _digests(table[shared]), _digests(holdout[shared])
    rows = np.isin(theirs, ours)
    is_exact = rows.sum() == len(holdout) or rows.all()
    return rows if is_exact and np.isin(ours, theirs).all() else None


def _digests(table: pd.DataFrame) -> Any:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _other_targets(held: pd.Series, namespace: dict[str, Any], target: str) -> dict[Any, Any]:
    """For each value another that the target has, half of its range away."""
    train: Any = namespace.get("train")
    known = [held, train[target]] if target in getattr(train, "columns", []) else [held]
    values = sorted(pd.concat(known).dropna().unique())
    return {value: values[i - len(values) // 2] for i, value in enumerate(values)}


def _agree(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    if first.shape != second.shape or not first.dtype.kind == second.dtype.kind == "f":
        return np.array_equal(first, second)
    noise = 1e-9 * np.nanmax(np.abs(first))
    return bool(np.allclose(first, second, rtol=1e-7, atol=noise, equal_nan=True))


def _outcome(namespace: dict[str, Any], names: tuple[str, ...], target: str) -> dict[str, Any]:
    rows = _digests(namespace["holdout"].drop(columns=target)).astype("int64")
    return {"rows": rows.tolist(), **{n: np.asarray(namespace[n]).tolist() for n in names}}


@lru_cache(maxsize=4)
def _repeated(source: str, cells: tuple[str, ...], names: tuple[str, ...], target: str) -> Any:
    """In a folder and a process of its own, so that it leaves no trace."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, _DATA).symlink_to(Path(_DATA).absolute())
        Path(folder, "repeat.py").write_text(source, encoding="utf-8")
        settings = {"MPLBACKEND": "agg", "IPYTHONDIR": folder}
        subprocess.run(
            [sys.executable, "-c", "import repeat; repeat.experiment()"],
            input=json.dumps([cells, names, target]).encode(),
            cwd=folder,
            env={**os.environ, **settings, "PYTHONPATH": os.pathsep.join([folder, *sys.path])},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(Path(folder, "outcome.json").read_text())


def experiment() -> None:
    cells, names, target = json.load(sys.stdin)
    namespace: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}
    folder, errors, outcome = Path.cwd(), [], {}
    if "get_ipython" in "".join(cells):
        __import__("IPython").InteractiveShell.instance(user_ns=namespace)

    def run(statements: list[Any]) -> None:
        """If the same predictions come out, a statement that failed had no part in them."""
        for statement in statements:
            try:
                exec(_compiled(statement), namespace)
            except Exception as error:
                errors.append(f"{type(error).__name__}: {error}")

    before, after = _around_split(cells, names)
    run(before)
    (folder / _DATA).unlink()
    if "holdout" in namespace:
        _disturb(namespace, target)
        run(after)
    with contextlib.suppress(KeyError):
        outcome = _outcome(namespace, names, target)
    (folder / "outcome.json").write_text(json.dumps({**outcome, "errors": errors}, default=str))


def _disturb(namespace: dict[str, Any], target: str) -> None:
    """Changes the holdout's rows in place, and removes whatever was fitted before the split."""
    holdout = namespace["holdout"].copy()
    others, half = _other_targets(holdout[target], namespace, target), len(holdout) // 2
    found = {}
    for name, value in list(namespace.items()):
        if isinstance(value, (pd.DataFrame, pd.Series)):
            rows, later = (
                _rows_of(part, value, name, target) for part in (holdout, holdout[half:])
            )
            if rows is not None:
                # Now, as before pandas 3 one table may be a view of another, and change with it.
                targets = (value if isinstance(value, pd.Series) else value[target])[rows]
                found[id(value)] = value, rows, later if half else None, targets.map(others)
        elif name == "predicted" or _is_fitted(value):
            del namespace[name]
    for table, rows, later, targets in found.values():
        if isinstance(table, pd.Series):
            table[rows] = targets
            continue
        table.loc[rows, target] = targets.astype(table[target].dtype)
        for column in table.select_dtypes("number") if later is not None else []:
            if column != target:
                table.loc[later, column] = table[column].max()


def _is_fitted(value: Any) -> bool:
    if isinstance(value, (type, types.ModuleType)):
        return False
    if not (hasattr(value, "get_params") and hasattr(value, "fit")):
        return hasattr(value, "predict")
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(value)
    except ValueError:
        return False
    return True
