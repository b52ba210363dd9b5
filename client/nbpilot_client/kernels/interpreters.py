"""What `--kernel` names: an installed kernel, an environment's folder, or its Python."""

import os
import shutil
import sys
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel

from nbpilot_client.errors import InputError

_IN_ENVIRONMENT = ("bin/python", "Scripts/python.exe", "python.exe")


def located(kernel: str) -> str:
    """A name as it is, and a path as that of its Python, which holds from any folder."""
    if Path(kernel).name == kernel and not kernel.startswith((".", "~")):
        return kernel
    # Links are not followed: a virtual environment's Python is one, to a Python outside it.
    path = Path(os.path.normpath(Path(os.path.expanduser(kernel)).absolute()))  # noqa: PTH111
    for python in (path, *(path / name for name in _IN_ENVIRONMENT)):
        if python.is_file() and os.access(python, os.X_OK) and python.name.startswith("python"):
            return str(python)
    fault = "is neither a Python nor an environment's folder" if path.exists() else "does not exist"
    raise InputError(f"--kernel: {path} {fault}")


def kernel_spec(kernel: str | None) -> KernelSpec:
    """With no `kernel`, that of nbpilot's own Python."""
    name = located(kernel) if kernel else sys.executable
    if Path(name).is_absolute():
        launcher = [name, "-Xfrozen_modules=off", "-m", "ipykernel_launcher"]
        argv = [*launcher, "-f", "{connection_file}", "--HistoryManager.enabled=False"]
        return KernelSpec(argv=argv, language="python")
    specs = KernelSpecManager()
    try:
        spec = specs.get_kernel_spec(name)
    except NoSuchKernel:
        known = ", ".join(sorted(specs.find_kernel_specs()))
        raise InputError(
            f"no kernel is named {name!r}; installed: {known}. "
            "An environment is given by its path, such as ./venv"
        ) from None
    if spec.language.lower() != "python":
        raise InputError(f"the kernel {name!r} runs {spec.language}, and nbpilot needs Python")
    return spec


def python_of(kernel: str) -> str | None:
    """None if the kernel is gone, or is started through another program."""
    try:
        program: str = kernel_spec(kernel).argv[0]
    except InputError:
        return None
    if program in ("python", "python3"):  # as jupyter-client takes these
        return sys.executable
    return shutil.which(program) if Path(program).name.startswith("python") else None
