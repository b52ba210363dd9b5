"""Applies a run's model to new rows."""

import pickle
import re
from pathlib import Path
from typing import Any

import pandas as pd

from nbpilot_client import intake
from nbpilot_client.errors import InputError
from nbpilot_client.store.files import write_atomically
from nbpilot_client.store.folder import REQUIREMENTS
from nbpilot_client.store.journal import read_journal
from nbpilot_protocols.result import MODEL_FILE


def predict(folder: Path, file: Path, output: Path) -> tuple[int, list[str]]:
    """Writes one row for each of `file`'s. Returns their number, and warnings about the file."""
    started, _ = read_journal(folder)
    if output.exists() and file.exists() and output.samefile(file):
        raise InputError(f"--output: {output} is the input file")
    model = _load(folder)
    trained_on = next(profile for profile in started.run.files if profile.role == "main")
    required = [name for name in getattr(model, "feature_names_in_", []) if trained_on.column(name)]
    try:
        table, warnings = intake.read_like(file, trained_on, required)
    except intake.IntakeError as error:
        raise InputError(str(error)) from None
    try:
        predictions = _predictions(model, table[required] if required else table)
    except Exception as error:
        raise InputError(f"the model cannot take {file}: {type(error).__name__}: {error}") from None
    try:
        write_atomically(output, predictions.to_csv(index=False).encode())
    except OSError as error:
        raise InputError(f"--output: cannot write {output}: {error.strerror}") from None
    return len(predictions), warnings


def _load(folder: Path) -> Any:
    if not (folder / MODEL_FILE).is_file():
        raise InputError(f"the run in {folder} saved no model ({MODEL_FILE})")
    try:
        return pickle.loads((folder / MODEL_FILE).read_bytes())
    except Exception as error:
        raise InputError(
            f"{folder / MODEL_FILE} does not load ({type(error).__name__}: {error}); "
            f"it needs the versions in {folder / REQUIREMENTS}"
        ) from None


def _predictions(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, Any] = {"prediction": [*map(_as_text_in_spreadsheets, model.predict(table))]}
    if hasattr(model, "predict_proba"):
        chances = pd.DataFrame(model.predict_proba(table)).to_numpy().T
        columns |= {f"proba_{name}": p for name, p in zip(model.classes_, chances, strict=True)}
    return pd.DataFrame(columns)


def _as_text_in_spreadsheets(label: Any) -> Any:
    """A class such as `=A1` must not become a formula. `-1` and `+` are none, and stay."""
    is_formula = isinstance(label, str) and re.match(r"\s*([=@].|[+-].*[(|!])", label, re.DOTALL)
    return f"'{label}" if is_formula else label
