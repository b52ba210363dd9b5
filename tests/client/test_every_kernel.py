"""The built-in engine's whole job on remote kernels, and then `predict` here."""

import pandas as pd
import pytest

from kernels.servers import jupyter_server, our_backend
from support.serving import ROOT, nbpilot

AMES = ROOT / "examples" / "ames" / "housing.csv"


@pytest.mark.parametrize(
    ("server", "flag", "variable"),
    [
        (jupyter_server, "--jupyter-url", "JUPYTER_TOKEN"),
        (our_backend, "--backend-url", "NBPILOT_TOKEN"),
    ],
    ids=["jupyter", "backend"],
)
def test_ames_on_a_remote_kernel(tmp_path, server, flag, variable):
    (tmp_path / "remote").mkdir()
    arguments = ["Predict price", "--data", AMES, "--out", tmp_path / "run", "--time-budget", 3]
    with server(tmp_path / "remote") as remote:
        done = nbpilot("run", *arguments, flag, remote.url, env={variable: remote.token})
    assert done.returncode == 0, done.stderr
    nbpilot("predict", tmp_path / "run", AMES, "--output", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["prediction"].corr(pd.read_csv(AMES)["price"]) > 0.9
