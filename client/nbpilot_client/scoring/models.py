"""Opens a run's model where it is safe to, and where it is understood."""

import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import REQUIREMENTS
from nbpilot_client.kernels import model_source
from nbpilot_client.kernels.interpreters import python_of
from nbpilot_client.scoring.apart import model_process
from nbpilot_client.store.ledger import Ledger

_PICKLED = ("scikit-learn", "lightgbm", "pandas")
"""Those whose objects a model holds. None promises to read another release's."""

Answer = Callable[[str, dict[str, Any]], Any]


class Outline(BaseModel):
    """What a model says of itself."""

    columns: list[Any] = Field([], description="Those that it needs of its first table.")
    tables: dict[str, list[str]] = Field({}, description="If it takes several, their columns.")
    files: dict[str, str] = Field({}, description="The run's file for each of those tables.")
    kept: list[str] = Field([], description="The tables that it holds itself.")
    optional: list[str] = Field([], description="Columns of the first that it can do without.")
    scope: str | None = None
    sums_by: str | None = None
    entity: str | None = Field(None, description="It makes a row for each, from its tables.")
    is_dated: bool = False
    ranks_by: str | None = Field(None, description="A column of its predictions.")
    explained: int = Field(0, description="Down to which rank it gives reasons.")
    checks_rows: bool = False


def _framed(table: Any) -> Any:
    """From another process it comes as lists, in which a gap must not make 7 into 7.0."""
    if not isinstance(table, dict):
        return table
    return pd.DataFrame({n: pd.array(each) if None in each else each for n, each in table.items()})


class _Reply(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    error: str | None = None
    versions: dict[str, str] = {}
    outline: Outline = Outline()
    table: Annotated[pd.DataFrame, BeforeValidator(_framed)] = Field(default_factory=pd.DataFrame)
    doubts: list[str] = []


class ModelFailed(Exception):
    """The message is that of what the model raised."""


class Model:
    """The same, whether the pickle is open in this process or in another."""

    def __init__(self, answer: Answer, model_file: Path) -> None:
        self._answer = answer
        try:
            self.outline = _asked(answer, "load").outline
        except ModelFailed as cause:
            raise InputError(
                f"{model_file} does not load ({cause}); it needs the versions in the run's "
                f"{REQUIREMENTS}"
            ) from None

    def hold(self, beside: dict[str, Any]) -> None:
        _asked(self._answer, "hold", beside)

    def score(self, table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The predictions, and the model's doubts about these rows."""
        reply = _asked(self._answer, "score", {"table": table})
        return reply.table, reply.doubts

    def ranks(self, scores: pd.Series) -> pd.DataFrame:
        """What depends on the other rows, such as a rank."""
        return _asked(self._answer, "ranks", {"table": scores.to_frame("score")}).table


def load(model_file: Path) -> Model:
    """This runs the pickle's code."""
    return Model(partial(model_source.answer, model_source.Applied(str(model_file))), model_file)


@contextmanager
def opened(ledger: Ledger, folder: Path, model_file: Path) -> Iterator[tuple[Model, list[str]]]:
    """The model, and warnings about it."""
    setup, made_with = ledger.setup, ledger.ended.environment if ledger.ended else {}
    python = python_of(setup.kernel) if setup.kernel and not setup.is_remote else None
    if not (python or setup.sandbox):
        here = {"Python": platform.python_version(), **{name: version(name) for name in _PICKLED}}
        warnings = _mismatches(model_file, made_with, here)
        yield load(model_file), warnings
        return
    confined_to = folder if setup.sandbox else None
    with model_process(python or sys.executable, model_file, confined_to) as process:
        there = _asked(process.answer, "environment").versions
        warnings = _mismatches(model_file, made_with, there)
        yield Model(process.answer, model_file), warnings


def _asked(answer: Answer, order: str, arguments: dict[str, Any] | None = None) -> _Reply:
    try:
        reply = _Reply.model_validate(answer(order, arguments or {}))
    except ValidationError as error:
        raise ModelFailed(f"its reply has an unusable {error.errors()[0]['loc']}") from None
    if reply.error is not None:
        raise ModelFailed(reply.error)
    return reply


def _mismatches(model_file: Path, made_with: dict[str, str], here: dict[str, str]) -> list[str]:
    differing = {
        name: f"{name} {made_with[name]} (here {here[name]})"
        for name in ("Python", *_PICKLED)
        if name in made_with and name in here
        if made_with[name].split(".")[:2] != here[name].split(".")[:2]
    }
    if "Python" in differing:  # the pickle holds its bytecode, which would crash another
        raise InputError(
            f"{model_file} was saved by {differing['Python']}, and loads in no other. Install "
            f"nbpilot in that Python, with the versions in the run's {REQUIREMENTS}, and predict "
            "from there; or make the model again here, with `nbpilot rerun` and --kernel"
        )
    if not differing:
        return []
    return [
        f"The model was saved with {', '.join(differing.values())}, so its predictions may be "
        f"off. The run's {REQUIREMENTS} has the versions that it needs."
    ]
