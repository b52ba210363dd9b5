"""What a saved model holds."""

import io
import pickle

import cloudpickle
import numpy as np
import pandas as pd


def contents(file):
    """Every object that the model reaches, the globals of its functions included."""
    found = []

    class Watching(cloudpickle.Pickler):
        def persistent_id(self, each):
            found.append(each)

    Watching(io.BytesIO()).dump(pickle.loads(file.read_bytes()))
    return found


def assert_holds_no_rows(file, texts, *columns):
    """None of `texts` is in it, nor more than a few of any column's values, such as its median."""
    held, found = file.read_bytes(), contents(file)
    assert [text for text in texts if text.encode() in held] == []
    arrays = [each.ravel() for each in found if isinstance(each, np.ndarray)]
    floats = [each for each in found if isinstance(each, float)]
    numbers = np.concatenate([floats, *(each for each in arrays if each.dtype.kind == "f")])
    for column in columns:
        assert column.is_unique and column.isin(numbers).sum() <= 20, column.name
    assert not [each for each in arrays if each.dtype.kind == "M" and len(each) > 5]
    tables = [each for each in found if isinstance(each, pd.DataFrame | pd.Series | pd.Index)]
    assert max(map(len, tables), default=0) < min(map(len, columns))
