"""`predict` and the notebook's cells guard the same text against a spreadsheet."""

import io
from pathlib import Path

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from nbpilot_client.intake import profile_file
from nbpilot_client.predict.rows import write_predictions
from nbpilot_server.analyses.spreadsheets import has_formula

RUN = ["-2+3", "+2-3", "-2*3", "-1/2", "+2^8", "-A1", "+ve", " -2+3", "\t=1", "@x", '-1&"a"']
SHOWN = ["-1", "+1.5", "-5%", "-1,000", "+", "--", "=", "2+3", "a-b", "A+"]


@pytest.mark.parametrize("label", RUN + SHOWN)
def test_only_a_formula_gets_a_quote(tmp_path: Path, label: str) -> None:
    (file := tmp_path / "new.csv").write_text("a,b\n1,2\n")
    model = DummyClassifier().fit(pd.read_csv(file), [label])
    write_predictions(model, profile_file(file), file, output := io.StringIO())
    written = pd.read_csv(io.StringIO(output.getvalue()), dtype=str)["prediction"][0]
    assert written == "'" * (label in RUN) + label
    assert has_formula([label]) == (label in RUN)
