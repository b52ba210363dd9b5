"""Seeded tables with known structure, and short ways to run the engine on them."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import nbpilot_client
from nbpilot_client.intake import profile_file
from nbpilot_protocols.request import Run, RunOptions
from support.runs import notebook_in


def amounts(rows=400, seed=0):
    """`y` follows `a` closely, `b` and `c` a little. Its best possible RMSE is 0.7."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "a": rng.normal(size=rows).round(3),
            "b": rng.uniform(1, 9, rows).round(2),
            "c": rng.choice(["north", "south", "east", "west"], rows),
        }
    )
    signal = 2 * table["a"] + np.sin(table["b"]) + (table["c"] == "north")
    return table.assign(y=(signal + rng.normal(0, 0.7, rows)).round(3))


def classes(rows=400, seed=0):
    table = amounts(rows, seed)
    return table.assign(y=np.where(table["y"] > 1, "yes", "no"))


def run(folder, data, problem="Predict y", **options):
    options = {"time_budget": 5, "engine": "builtin", "out": folder / "run"} | options
    return nbpilot_client.run(problem, data=data, **options)


def completed(folder, data, problem="Predict y", **options):
    """A run that must end well, with nothing on its cells' error stream, and no lint."""
    result = run(folder, data, problem, **options)
    assert result.status == "completed", result.message
    outputs = [out for cell in notebook_in(result.folder).cells for out in cell.get("outputs", [])]
    assert not [out.text for out in outputs if out.get("name") == "stderr"]
    assert not lint(Path(result.folder) / "notebook.ipynb")
    return result


def lint(notebook):
    """Each section imports and defines what it needs, so redefinitions are allowed."""
    rules = ["--select", "B,C4,E,F,PIE,RET,SIM,UP,W", "--ignore", "B018,E402,E501,F811"]
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--quiet"]
    checked = subprocess.run([*command, *rules, notebook], capture_output=True, text=True)
    return checked.stdout + checked.stderr


def saved(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def described(folder, table, problem="Predict y", **options):
    """The `run` of a request, with no kernel."""
    [path] = saved(folder, table=table)
    return Run(problem=problem, files=[profile_file(path)], options=RunOptions(**options))


def model_of(result):
    return pickle.loads((Path(result.folder) / "model.pkl").read_bytes())


def kinds(result):
    return {name: reason.split(":")[0] for name, reason in result.excluded_columns.items()}


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def predicting(**fields):
    """The arguments of a run that is given a spec."""
    return {"spec": {"kind": "predict", "target": "y", **fields}}
