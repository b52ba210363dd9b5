"""Load code gives the same values under the pandas of another environment.

NBPILOT_OLDEST_KERNEL is that environment's folder.
"""

import inspect
import json
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from intake.reading import Save, read, sheet

KERNEL = os.environ.get("NBPILOT_OLDEST_KERNEL", "")
pytestmark = pytest.mark.skipif(not KERNEL, reason="needs NBPILOT_OLDEST_KERNEL")

COLUMNS = {
    "word": ["1.5", "TIE", " 7", "-", "9"],
    "label": ["-", "a ", "", "NA", "Zu\u0308rich"],
    "money": ["$1,200.5", "1,2,3", "", "(4)", "$5"],
    "version": ["2.1", "2.10", "", "2.9", "3.0"],
    "paid": ["WAHR", "FALSCH", "", "-", "WAHR"],
    "empty": [""] * 5,
    "tokyo": ["2024-01-01T08:00+09:00", "", "2024-01-02", "n.a.", "2024-01-01T09:00+09:00"],
    "mixed": ["2024-01-01T08:00+09:00", "2024-01-01T08:00", "", "2024-01-01T08:00Z", "2024-01-01"],
    "born": ["13/01/45", "", "29/02/00", "13/01/1930", "13/01/95"],
    "German": ["3. März 2024", "4. Okt. 2024", "", "offen", "5. Mai 2024"],
    "days": ["2024-01-13", "45306", "", "45306.5", "2024-01-14"],
    "date": ["45306", "", "45307", "45308", "45309"],
    "never": ["31.12.9999", "13.01.2024", "", "14.01.2024", "15.01.2024"],
    "long ago": ["1500-01-01", "9999-12-31", "", "-", "2024-01-01"],
}


def cells_of(code: str) -> dict[str, list[str | None]]:
    exec(code, names := {"pd": pd})
    return {
        name: [None if pd.isna(cell) else f"{column.dtype.kind} {cell}" for cell in column]
        for name, column in names["df"].items()
    }


def assert_same_there(code: str) -> None:
    script = f"import json, pandas as pd, warnings\n{inspect.getsource(cells_of)}\n"
    script += (
        f"warnings.simplefilter('error', FutureWarning)\nprint(json.dumps(cells_of({code!r})))"
    )
    there = subprocess.check_output([Path(KERNEL, "bin", "python"), "-I", "-c", script])
    assert json.loads(there) == cells_of(code)


def test_text(save: Save) -> None:
    profile = read(save(sheet(**COLUMNS)))[1]
    assert [c.name for c in profile.columns if c.dtype == "str"] == ["label", "version"]
    assert_same_there(profile.load_code)


def test_typed_columns_with_gaps(save: Save) -> None:
    rows = [{"shop": 7, "odd": 1, "day": 45306}, {"shop": None, "odd": "a", "day": None}, {}]
    file = save(json.dumps(rows), "a.json")
    assert_same_there(read(file, kinds={"shop": "category"})[1].load_code)
