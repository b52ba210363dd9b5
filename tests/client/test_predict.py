import csv
import json
import shutil
import sys
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from nbpilot_client import InputError
from nbpilot_client.arguments import given_data
from nbpilot_client.intake import size
from nbpilot_client.kernels import sandbox
from nbpilot_client.scoring import rows, write_scored
from nbpilot_client.scoring.apart import model_process
from nbpilot_client.scoring.models import Model
from support.scripted import Script, prose, step
from support.serving import nbpilot

needs_sandbox = pytest.mark.skipif(bool(sandbox.unavailable()), reason="needs bubblewrap")


def predict(run, file, output):
    return write_scored(run, given_data(file, {}), output)


def finished_run(folder, **arguments):
    (data := folder / "train.csv").write_text("size,shop,label\n1,a,x\n2,b,y\n3,a,x\n")
    result = Script(step("only", prose("Done."))).run(folder / "run", data=data, **arguments)
    assert result.status == "completed", result.message
    return folder / "run"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return finished_run(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    return finished_run(tmp_path_factory.mktemp("confined"), sandbox=True)


@pytest.fixture
def run(plain, tmp_path):
    return shutil.copytree(plain, tmp_path / "run")


@pytest.fixture
def confined_run(confined, tmp_path):
    return shutil.copytree(confined, tmp_path / "run")


@pytest.fixture
def new(tmp_path):
    (file := tmp_path / "new.csv").write_text("shop,size\na,0\nb,1\nc,2\n")
    return file


def save_model(run, function, **more):
    members = {"feature_names_in_": ["size", "shop"], "predict": staticmethod(function), **more}
    (run / "model.pkl").write_bytes(cloudpickle.dumps(type("Model", (), members)()))


def test_streaming_writes_what_one_piece_does(run, new, tmp_path, monkeypatch):
    sizes = ["" if n == 1750 else n for n in range(2100)]  # One late gap makes them all floats.
    new.write_text("size,shop\n" + "".join(f"{n},{'a' if n else 'z'}\n" for n in sizes))
    save_model(run, lambda table: table["size"] * 2)
    whole = predict(run, new, tmp_path / "whole.csv")

    monkeypatch.setattr(size, "SAMPLE_ROWS", (500, 500))
    monkeypatch.setattr(rows, "BLOCK_ROWS", 150)
    assert predict(run, new, tmp_path / "streamed.csv") == whole
    assert (tmp_path / "streamed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert whole[0] == 2100 and "'z'" in whole[1][0]

    save_model(run, lambda table: [len(table)] * len(table))
    predict(run, new, tmp_path / "blocks.csv")
    assert set(pd.read_csv(tmp_path / "blocks.csv")["prediction"]) == {150, 50, 100}


def test_a_late_failure_leaves_the_old_output(run, new, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_ROWS", 1)
    save_model(run, lambda table: [1 / (2 - int(n)) for n in table["size"]])
    (output := tmp_path / "out.csv").write_text("old")
    with pytest.raises(InputError, match=r"cannot take .*ZeroDivisionError"):
        predict(run, new, output)
    assert output.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"run", "new.csv", "out.csv"}


def test_labels_are_never_formulas(run, new, tmp_path):
    labels = ["=1+1", "-1", "@SUM(A1)"]
    chances = staticmethod(lambda table: [[0.5, 0.25, 0.25]] * len(table))
    save_model(run, lambda table: labels, classes_=labels, predict_proba=chances)
    predict(run, new, output := tmp_path / "out.csv")
    header, *lines = csv.reader(output.read_text().splitlines())
    assert header == ["prediction", "proba_=1+1", "proba_-1", "proba_@SUM(A1)"]
    assert [line[0] for line in lines] == ["'=1+1", "-1", "'@SUM(A1)"]


def test_a_run_with_no_model(run, new, tmp_path):
    done = nbpilot("predict", run, new, "--output", tmp_path / "out.csv")
    assert done.returncode == 2
    assert "saved no model" in done.stderr and "Traceback" not in done.stderr


def test_bad_input_is_refused(run, new, tmp_path):
    save_model(run, lambda table: table["size"])
    (narrow := tmp_path / "narrow.csv").write_text("size,other\n1,2\n")
    output = tmp_path / "out.csv"
    for file, target, cause in [
        (narrow, output, "lacks 1 column that the model needs: 'shop'"),
        (tmp_path / "absent.csv", output, "no such file"),
        (new, new, "is the input file"),
        (new, tmp_path, "is not a file"),
        (new, tmp_path / "absent" / "out.csv", "cannot write"),
    ]:
        with pytest.raises(InputError, match=cause):
            predict(run, file, target)
    assert not output.exists()


def test_unusable_models_are_refused(run, new, tmp_path):
    model, output = run / "model.pkl", tmp_path / "out.csv"
    save_model(run, lambda table: [0])
    with pytest.raises(InputError, match="1 predictions for 3 rows"):
        predict(run, new, output)
    model.symlink_to(model.rename(tmp_path / "elsewhere.pkl"))
    with pytest.raises(InputError, match="symbolic link"):
        predict(run, new, output)
    model.unlink()
    model.write_text("not a pickle")
    with pytest.raises(InputError, match=r"does not load.*requirements\.txt"):
        predict(run, new, output)


def saved_with(run, versions):
    journal = run / "journal.jsonl"
    ended = {"record": "ended", "status": "completed", "environment": versions}
    journal.write_text(journal.read_text() + json.dumps(ended) + "\n")


def test_a_model_of_another_python_is_refused_and_one_of_other_libraries_is_doubted(
    run, new, tmp_path
):
    save_model(run, lambda table: table["size"])
    saved_with(run, {"scikit-learn": "1.0.2"})
    assert "saved with scikit-learn 1.0.2 (here" in predict(run, new, tmp_path / "out.csv")[1][0]
    saved_with(run, {"Python": "3.9.18"})
    with pytest.raises(InputError, match=r"saved by Python 3\.9\.18 .*requirements\.txt"):
        predict(run, new, tmp_path / "out.csv")


def test_a_model_in_a_process_of_its_own_gets_the_same_table(tmp_path):
    table = pd.DataFrame(
        {
            "amount": [0.1 + 0.2, None],
            "count": pd.array([2**60 + 1, None], "Int64"),
            "flag": pd.array([True, None], "boolean"),
            "label": ["é", np.nan],
            "level": pd.Categorical(["low", None]),
            "day": pd.to_datetime(["2024-03-01 10:00:00.000001", None]),
            "zoned": pd.to_datetime(["2024-03-01 10:00", None]).tz_localize("Europe/Paris"),
        }
    )
    save_model(tmp_path, lambda given: [int(given.equals(table)), pd.NA])
    with model_process(sys.executable, tmp_path / "model.pkl", None) as process:
        found, _ = Model(process.answer, tmp_path / "model.pkl").score(table)
    assert found.to_csv(index=False, na_rep="gap").split() == ["prediction", "1", "gap"]


@needs_sandbox
def test_a_confined_run_predicts_in_the_sandbox(confined_run, new, tmp_path):
    (private := tmp_path / "private.txt").touch()
    save_model(confined_run, lambda table: print("noise") or [private.exists()] * len(table))
    count, warnings = predict(confined_run, new, output := tmp_path / "out.csv")
    assert output.read_text() == "prediction\nFalse\nFalse\nFalse\n"
    assert count == 3 and "'c'" in warnings[0]

    new.write_text("size,other\n1,2\n")
    with pytest.raises(InputError, match="lacks 1 column"):
        predict(confined_run, new, output)


@needs_sandbox
def test_a_confined_model_that_exits(confined_run, new, tmp_path):
    save_model(confined_run, lambda table: __import__("sys").exit("gave up"))
    with pytest.raises(InputError, match="code 1: 'gave up'"):
        predict(confined_run, new, tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@needs_sandbox
def test_without_the_sandbox_the_pickle_stays_closed(confined_run, new, tmp_path, monkeypatch):
    class Touching:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    (confined_run / "model.pkl").write_bytes(cloudpickle.dumps(Touching()))
    monkeypatch.setattr(sandbox, "unavailable", lambda: "bubblewrap is not installed")
    with pytest.raises(InputError, match="sandbox cannot be used"):
        predict(confined_run, new, tmp_path / "out.csv")
    assert not (tmp_path / "opened").exists()
