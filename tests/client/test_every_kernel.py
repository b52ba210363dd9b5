"""The built-in engine's whole job on remote kernels, and then `predict` here."""

import pandas as pd
import pytest

from kernels.servers import jupyter_server, our_backend
from nbpilot_client.intake import profile_file
from nbpilot_protocols.request import Request, Run, RunOptions
from nbpilot_server.engines.builtin.drafts import draft
from support.runs import notebook_in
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

    cells = notebook_in(tmp_path / "run").cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    assert len(cells) <= 60
    # A short budget has fewer candidates than the default, so their lines are added.
    assert len(lines_of(code)) + len(model_lines(60)) - len(model_lines(3)) <= 350
    assert max(map(len, model_lines(60))) <= 100


def lines_of(sources):
    return [line for source in sources for line in source.splitlines() if line.strip()]


def model_lines(budget):
    run = Run(
        problem="Predict price", files=[profile_file(AMES)], options=RunOptions(time_budget=budget)
    )
    request = Request.model_validate({"observation": {"location": {"current": {}}}, "run": run})
    return lines_of(draft(request, "models"))
