"""`--kernel` as the path of an environment, or of its Python."""

import sys
import venv
from pathlib import Path

import pytest

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.interpreters import located, python_of
from nbpilot_client.kernels.local import LocalKernel


@pytest.fixture
def python(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    venv.create(tmp_path / ".venv", symlinks=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / ".venv" / "bin" / "python"


def test_a_path_becomes_that_of_the_environment_s_own_python(python: Path) -> None:
    for given in (".venv", "./.venv/", ".venv/bin/python", "~/.venv", str(python)):
        assert located(given) == python_of(given) == str(python)
    assert located("python3") == "python3"
    assert python_of("python3") == sys.executable
    assert python_of("./gone") is None


def test_a_path_that_is_no_python_is_refused(python: Path) -> None:
    with pytest.raises(InputError, match="gone does not exist"):
        located("./gone")
    for given in (".venv/lib", ".venv/pyvenv.cfg"):
        with pytest.raises(InputError, match="neither a Python nor an environment's folder"):
            located(given)


@pytest.mark.anyio
async def test_an_environment_without_ipykernel_gets_the_line_to_run(python: Path) -> None:
    with pytest.raises(InputError, match=f"{python} -m pip install ipykernel"):
        await LocalKernel(Path.cwd(), ".venv").start()
