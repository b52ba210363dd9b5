"""Runs scratch code so that the notebook's cells see nothing of it. It runs inside the kernel.

The code gets a process of its own: a fork, which has a copy of every variable at no cost, or where
forking is unsafe, a new one that first runs the cells again. It works in a likeness of the run
folder, and may write nowhere else. That guards against accidents; the sandbox is the boundary.
"""

from __future__ import annotations

import ast
import base64
import contextlib
import io
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from pathlib import Path
from typing import Any

MAX_CHARACTERS = 100_000
COPIED_FILES, COPIED_BYTES = 200, 50 * 2**20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Audit events, with how many of their first arguments are paths that they change.
_CHANGES = {"os.rename": 2, "os.link": 2, "os.truncate": 1, "shutil.rmtree": 1}
_CHANGES.update(dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.chmod"), 1))
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.kill")


def trial(namespace: dict[str, Any], source: str, order: dict[str, Any]) -> dict[str, Any]:
    """`order` has the `code`, the `cells` that have run, the `loads` still due, and `seconds`."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        _mirror(Path.cwd(), home / "run", [COPIED_FILES, COPIED_BYTES])
        apart = _forked if order["forks"] and sys.platform == "linux" else _spawned
        if not apart(namespace, source, order, home):
            return {"error": "Timeout", "text": f"It ran for more than {order['seconds']:g} s."}
        try:
            outcome: dict[str, Any] = json.loads((home / "outcome.json").read_text())
        except (OSError, ValueError):
            return {"error": "Crash", "text": "Its process ended. Perhaps memory ran out."}
        return outcome


def _mirror(real: Path, likeness: Path, left: list[int]) -> None:
    """Copies what the code may want to overwrite. The data, and all past the limits, is linked."""
    likeness.mkdir()
    for entry in real.iterdir():
        with contextlib.suppress(OSError):
            size = entry.stat().st_size
            if entry.name == "data" or entry.is_symlink() or left[0] <= 0 or size > left[1]:
                (likeness / entry.name).symlink_to(entry, entry.is_dir())
                continue
            left[:] = left[0] - 1, left[1] - size
            if entry.is_dir():
                _mirror(entry, likeness / entry.name, left)
            elif entry.is_file():
                shutil.copyfile(entry, likeness / entry.name)
    if (real / "data").is_dir() and not (likeness / "data").exists():  # Windows may refuse links
        shutil.copytree(real / "data", likeness / "data")


def _forked(namespace: dict[str, Any], source: str, order: dict[str, Any], home: Path) -> bool:
    """Whether it ended in time."""
    child = os.fork()
    if child == 0:
        try:
            _disown_files()
            # OpenMP's workers did not come along, and only a new thread starts new ones.
            worker = threading.Thread(target=_carry_out, args=(namespace, [], order, home))
            worker.start()
            worker.join()
        finally:
            os._exit(0)
    deadline, has_ended = time.monotonic() + order["seconds"], False
    try:
        while not has_ended and time.monotonic() < deadline:
            time.sleep(0.01)
            has_ended = os.waitpid(child, os.WNOHANG)[0] != 0
    finally:
        if not has_ended:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    return has_ended


def _disown_files() -> None:
    """A fork shares open files, and their positions, with the kernel. These only read."""
    for number in [int(link.name) for link in Path("/proc/self/fd").iterdir()]:
        with contextlib.suppress(OSError):
            if number > 2 and stat.S_ISREG(os.fstat(number).st_mode):
                own = os.open(f"/proc/self/fd/{number}", os.O_RDONLY)
                os.lseek(own, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
            else:
                own = os.open(os.devnull, os.O_RDWR)
            os.dup2(own, number)
            os.close(own)


def _spawned(namespace: dict[str, Any], source: str, order: dict[str, Any], home: Path) -> bool:
    (home / "trial.py").write_text(source, encoding="utf-8")
    try:
        subprocess.run(
            [sys.executable, str(home / "trial.py")],
            input=json.dumps(order).encode(),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=order["seconds"],
        )
    except subprocess.TimeoutExpired:
        return False
    return True


def _carry_out(
    namespace: dict[str, Any], cells: list[str], order: dict[str, Any], home: Path
) -> None:
    _confine(home)
    namespace["display"] = print
    sys.stdout = sys.stderr = io.StringIO()
    for cell in [*cells, *order["loads"]]:
        with contextlib.suppress(Exception):  # the code will say what it lacks
            exec(cell, namespace)
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot:
        pyplot.close("all")
    sys.stdout = sys.stderr = printed = io.StringIO()
    warnings.simplefilter("default")
    warnings.filterwarnings("ignore", ".*non-interactive")
    outcome: dict[str, Any] = {}
    try:
        value = _last_value(order["code"], namespace)
        outcome = {"type": type(value).__name__, "shape": _shape(value), "image": _plot()}
        if value is not None:
            _show(value)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<scratch>"]
        outcome = {"error": type(error).__name__, "line": lines[0] if lines else None}
        print(str(error)[:2000])
    text = printed.getvalue()
    if len(text) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS // 2] + text[-MAX_CHARACTERS // 2 :]
    outcome["text"] = text.encode(errors="replace").decode()
    (home / "outcome.json").write_text(json.dumps(outcome))


def _confine(home: Path) -> None:
    """Keeps what the code writes in `home`, and what it shows and starts in this process."""
    # Libraries keep fonts and the like in the user's folders.
    free = [
        Path("/dev"),
        *(Path("~", name).expanduser().resolve() for name in (".cache", ".config")),
    ]
    free = [home, *(folder for folder in free if folder not in Path.cwd().parents)]
    os.chdir(home / "run")
    tempfile.tempdir = str(home)
    os.environ.update(MPLBACKEND="agg", JOBLIB_MULTIPROCESSING="0")
    if "IPython" in sys.modules:
        sys.modules["IPython"].InteractiveShell.clear_instance()
    if "matplotlib" in sys.modules:
        sys.modules["matplotlib"].use("agg")
    if "joblib" in sys.modules:  # its workers are the kernel's
        sys.modules["joblib"].parallel_backend("threading")

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PROGRAMS:
            raise PermissionError("scratch code may not start or end programs")
        count = bool(arguments[2] & _WRITING) if event == "open" else _CHANGES.get(event, 0)
        for path in arguments[:count]:
            if isinstance(path, int):
                continue
            real = Path(os.path.realpath(os.fsdecode(path)))
            if {real, *real.parents}.isdisjoint(free):
                raise PermissionError(f"scratch code may not change {os.fsdecode(path)}")

    sys.addaudithook(refuse)


def _last_value(code: str, namespace: dict[str, Any]) -> Any:
    tree, last = ast.parse(code, "<scratch>"), None
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        last = ast.Expression(tree.body[-1].value)
        del tree.body[-1]
    exec(compile(tree, "<scratch>", "exec"), namespace)
    return last and eval(compile(last, "<scratch>", "eval"), namespace)


def _show(value: Any) -> None:
    """The reader is no narrow terminal, so a table keeps its columns."""
    wide = ("display.width", 250, "display.max_columns", 40, "display.max_colwidth", 100)
    pandas = sys.modules.get("pandas")
    with pandas.option_context(*wide) if pandas else contextlib.nullcontext():
        print(repr(value))


def _shape(value: Any) -> list[int] | None:
    sizes = getattr(value, "shape", None)
    return [int(size) for size in sizes] if isinstance(sizes, tuple) else None


def _plot() -> str | None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not (pyplot and pyplot.get_fignums()):
        return None
    file = io.BytesIO()
    pyplot.gcf().savefig(file, format="png", bbox_inches="tight")
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    given = json.load(sys.stdin)
    _carry_out({"__name__": "__main__"}, given["cells"], given, Path(__file__).parent)
