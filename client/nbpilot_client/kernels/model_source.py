"""Answers for a pickled model, in whichever Python made it, so it may import only pandas.

As a process, it takes orders as pickles of plain data, and replies in JSON, since the model may be
anything.
"""

import json
import os
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any


class Applied:
    """Any model has `predict`. The rest is what the built-in engine's may have."""

    def __init__(self, model_file: str) -> None:
        self._model_file = model_file
        self._model: Any = None
        self._beside: dict[str, Any] = {}

    def environment(self) -> dict[str, Any]:
        from importlib.metadata import distributions

        found = {each.name: each.version for each in reversed(list(distributions())) if each.name}
        return {"versions": {**found, "Python": sys.version.split()[0]}}

    def load(self) -> dict[str, Any]:
        self._model = model = pickle.loads(Path(self._model_file).read_bytes())
        texts = ("scope", "sums_by", "entity", "ranks_by")
        outline = {name: str(getattr(model, name)) for name in texts if getattr(model, name, None)}
        return {
            "outline": outline
            | {
                "columns": list(getattr(model, "feature_names_in_", [])),
                "tables": getattr(model, "tables", {}),
                "files": getattr(model, "files", {}),
                "kept": list(getattr(model, "kept", [])),
                "optional": list(getattr(model, "optional", [])),
                "explained": getattr(model, "explained", 0),
                "is_dated": getattr(model, "is_dated", False),
                "checks_rows": hasattr(model, "doubts"),
            }
        }

    def hold(self, /, **beside: Any) -> dict[str, Any]:
        """The other tables, and the date, that go with every block of rows."""
        self._beside = beside
        return {}

    def score(self, table: Any) -> dict[str, Any]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a block; `doubts` has them too
            found = self._predictions(table)
        return {"table": found, "doubts": list(getattr(self._model, "doubts", []))}

    def ranks(self, table: Any) -> dict[str, Any]:
        return {"table": self._model.ranks(table["score"])}

    def _predictions(self, table: Any) -> Any:
        import pandas as pd

        model = self._model
        if hasattr(model, "predict_table"):
            return model.predict_table(table, **self._beside).reset_index(drop=True)
        labels = pd.Series([*model.predict(table, **self._beside)])
        if len(labels) != len(table):
            raise ValueError(f"it gave {len(labels):,} predictions for {len(table):,} rows")
        columns: dict[str, Any] = {"prediction": labels}
        if hasattr(model, "predict_proba"):
            chances = pd.DataFrame(model.predict_proba(table, **self._beside)).to_numpy().T
            columns |= {f"proba_{c}": p for c, p in zip(model.classes_, chances, strict=True)}
        return pd.DataFrame(columns)


def answer(applied: Applied, order: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        reply: dict[str, Any] = getattr(applied, order)(**arguments)
    except Exception as error:
        is_a_sentence = type(error) is ValueError
        return {"error": str(error) if is_a_sentence else f"{type(error).__name__}: {error}"}
    return reply


def serve(model_file: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the model prints is no reply
    applied = Applied(model_file)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        order, given = pickle.load(sys.stdin.buffer)
        arguments = {
            n: _table(each) if isinstance(each, list) else each for n, each in given.items()
        }
        print(
            json.dumps(answer(applied, order, arguments), default=_plain), file=replies, flush=True
        )


def _table(columns: list[Any]) -> Any:
    """Each column comes as its distinct values and, for each row, a position among them."""
    import numpy as np
    import pandas as pd

    # Text is left to each pandas: before version 3, the dtype "str" makes a gap the word "nan".
    return pd.DataFrame(
        {
            name: pd.Series(values, dtype=None if dtype == "str" else dtype).array.take(
                np.frombuffer(positions, "int32")
            )
            for name, dtype, values, positions in columns
        }
    )


def _plain(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ == "DataFrame":
        return {str(name): column.tolist() for name, column in value.items()}
    return value.tolist() if hasattr(value, "tolist") else str(value)


if __name__ == "__main__":
    serve(sys.argv[1])
