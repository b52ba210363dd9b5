"""`predict` and the notebook's cells guard the same text against a spreadsheet."""

import io

import pandas as pd
import pytest

from nbpilot_client.scoring.rows import write_csv
from nbpilot_server.analyses.spreadsheets import has_formula

RUN = ["-2+3", "+2-3", "-2*3", "-1/2", "+2^8", "-A1", "+ve", " -2+3", "\t=1", "@x", '-1&"a"']
SHOWN = ["-1", "+1.5", "-5%", "-1,000", "+", "--", "=", "2+3", "a-b", "A+"]


@pytest.mark.parametrize("label", RUN + SHOWN)
def test_only_a_formula_gets_a_quote(label: str) -> None:
    write_csv([pd.DataFrame({"prediction": [label]})], output := io.StringIO())
    written = pd.read_csv(io.StringIO(output.getvalue()), dtype=str)["prediction"][0]
    assert written == "'" * (label in RUN) + label
    assert has_formula([label]) == (label in RUN)
