"""Loads a model and streams its predictions. This runs the pickle's code."""

import pickle
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from nbpilot_client import intake
from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import REQUIREMENTS
from nbpilot_protocols.profile import FileProfile

BLOCK_ROWS = 50_000  # A model's encoding of the rows can be many times their size.
FORMULA = r"(?s)^(\s*(?:[=@].|[+-].*(?:[^-+\d.,%\s]|\d.*[-+].)))"


class ModelFailed(Exception):
    """In another process. The message is that of what it raised."""


def write_predictions(
    model: Any, trained_on: FileProfile, file: Path, output: TextIO
) -> tuple[int, list[str]]:
    required = [name for name in getattr(model, "feature_names_in_", []) if trained_on.column(name)]
    try:
        chunks, warnings = intake.chunks_like(file, trained_on, required)
    except intake.IntakeError as error:
        raise InputError(str(error)) from None
    if scope := getattr(model, "scope", None):
        warnings = [*warnings, f"Every row has a prediction, but the model is only for {scope}."]
    rows, inputs = 0, (chunk[required] if required else chunk for chunk in chunks)
    # A model that sums up each customer's rows must see them all at once.
    for block in _whole(inputs) if hasattr(model, "sums_by") else _blocks(inputs):
        try:
            predictions = _predictions(model, block)
        except InputError:
            raise
        except Exception as error:
            cause = error if isinstance(error, ModelFailed) else f"{type(error).__name__}: {error}"
            raise InputError(f"the model cannot take {file}: {cause}") from None
        predictions.to_csv(output, index=False, header=not rows, lineterminator="\n")
        rows += len(block)
    return rows, warnings


def _blocks(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        for start in range(0, len(chunk), BLOCK_ROWS):
            yield chunk.iloc[start : start + BLOCK_ROWS].reset_index(drop=True)


def _whole(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    if filled := [chunk for chunk in chunks if len(chunk)]:
        yield pd.concat(filled, ignore_index=True)


def load(model_file: Path) -> Any:
    try:
        with model_file.open("rb") as stream:
            return pickle.load(stream)
    except Exception as error:
        raise not_loaded(model_file, f"{type(error).__name__}: {error}") from None


def not_loaded(model_file: Path, cause: str) -> InputError:
    return InputError(
        f"{model_file} does not load ({cause}); it needs the versions in the run's {REQUIREMENTS}"
    )


def _predictions(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    labels = [*map(_as_text_in_spreadsheets, model.predict(table))]
    if len(labels) != len(table):
        raise ValueError(f"it gave {len(labels):,} predictions for {len(table):,} rows")
    columns: dict[str, Any] = {"prediction": labels}
    if hasattr(model, "predict_proba"):
        chances = pd.DataFrame(model.predict_proba(table)).to_numpy().T
        columns |= {f"proba_{name}": p for name, p in zip(model.classes_, chances, strict=True)}
    return pd.DataFrame(columns)


def _as_text_in_spreadsheets(label: Any) -> Any:
    """A class such as `=A1` or `-2+3` must not become a formula. `-1` and `+` are none."""
    is_formula = isinstance(label, str) and re.match(FORMULA, label)
    return f"'{label}" if is_formula else label
