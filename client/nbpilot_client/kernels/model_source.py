"""Answers for a pickled model, in whichever Python made it, so it may import only pandas.

Orders come in as pickles of plain data. Replies go out as JSON, since the model may be anything.
"""

import json
import os
import pickle
import sys
from pathlib import Path
from typing import Any


def serve(model_file: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the model prints is no reply
    model = None
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, columns = pickle.load(sys.stdin.buffer)
        try:
            if method == "environment":
                reply = _environment()
            elif method == "load":
                model = pickle.loads(Path(model_file).read_bytes())
                reply = _outline(model)
            else:
                reply = _predictions(model, method, columns)
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply, default=_plain), file=replies, flush=True)


def _environment() -> dict[str, Any]:
    from importlib.metadata import distributions

    versions = {each.name: each.version for each in reversed(list(distributions())) if each.name}
    return {"versions": {**versions, "Python": sys.version.split()[0]}}


def _outline(model: Any) -> dict[str, Any]:
    lists = {n: list(getattr(model, n, [])) for n in ("feature_names_in_", "classes_")}
    texts = {n: str(getattr(model, n)) for n in ("scope", "sums_by") if getattr(model, n, None)}
    return {"attributes": {**lists, **texts}, "has_chances": hasattr(model, "predict_proba")}


def _predictions(model: Any, method: str, columns: list[Any]) -> dict[str, Any]:
    import pandas as pd

    # Text is left to each pandas: before version 3, the dtype "str" makes a gap the word "nan".
    table = pd.DataFrame(
        {
            name: pd.Series(values, dtype=None if dtype == "str" else dtype)
            for name, dtype, values in columns
        }
    )
    found = getattr(model, method)(table)
    return {"values": [*found] if method == "predict" else pd.DataFrame(found).to_numpy()}


def _plain(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)


if __name__ == "__main__":
    serve(sys.argv[1])
