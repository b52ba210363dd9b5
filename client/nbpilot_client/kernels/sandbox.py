"""Runs a command under bubblewrap: no network, and of the user's files only the run folder."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import reserved
from nbpilot_client.kernels.installation import PARTS_OF_PREFIX, installation_of, links_to

HOME = "/sandbox"

# Named one by one: /etc holds keys, and containers keep their checkout in /usr/src or /opt.
_SYSTEM = (
    *(f"{root}/{part}" for root in ("", "/usr", "/usr/local") for part in PARTS_OF_PREFIX),
    *("/usr/share", "/usr/local/share", "/var/cache/fontconfig", "/nix/store"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone"),
    *("/etc/group", "/etc/passwd", "/etc/matplotlibrc", "/etc/mime.types", "/etc/os-release"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup"),  # from which libraries size their thread pools
)
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_PASSED_ON = ("LANG", "LANGUAGE", "TZ", "PYTHONHASHSEED", "PYTHONUTF8", "LOKY_MAX_CPU_COUNT")
# What to do, by what bubblewrap says.
_CURES = {
    "uid map|RTM_NEW": (
        "On Ubuntu 24.04 and later, AppArmor stops it. To allow it, as root, put "
        "`profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` after the line "
        "`abi <abi/4.0>,` in /etc/apparmor.d/bwrap, and run `systemctl reload apparmor`"
    ),
    "new namespace|mount proc|make / slave|pivot_root": (
        "In Docker, the defaults stop it. Let the container be the sandbox, with --no-sandbox; or "
        "loosen the container, with `--security-opt seccomp=unconfined --security-opt "
        "apparmor=unconfined --security-opt systempaths=unconfined`. Outside a container, check "
        "that `sysctl user.max_user_namespaces` is above 0"
    ),
}

_Mount = tuple[str, ...]  # an option of bubblewrap, whose last argument is the place


@cache
def unavailable() -> str | None:
    """Why the sandbox cannot be used here, or None if it can."""
    if sys.platform != "linux":
        return "it needs Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed (on Debian and Ubuntu: apt install bubblewrap)"
    command = _command(["true"], _read_only(map(Path, _SYSTEM)), {"PATH": os.defpath}, Path("/"))
    try:
        trial = subprocess.run(command, capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not run: {error}"
    if trial.returncode:
        said = trial.stderr.strip()
        cures = [cure for signs, cure in _CURES.items() if re.search(signs, said)]
        advice = ". ".join(cures or _CURES.values())
        return f"bubblewrap is not allowed to work here ({said[-200:]}). {advice}"
    return None


def wrap(
    argv: Sequence[str],
    folder: Path,
    *,
    writable: Iterable[Path] = (),
    readable: Iterable[Path] = (),
    home: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> list[str]:
    """The command that runs `argv` in the run folder `folder`, in the sandbox.

    `writable` and `readable` must exist, and appear under their own paths. `home` stands in for
    the home and temporary folders, which are otherwise kept in memory.
    """
    if reason := unavailable():
        raise InputError(f"the sandbox cannot be used: {reason}")
    folder = folder.resolve()
    program = Path(shutil.which(argv[0]) or argv[0]).absolute()
    python = installation_of(str(program) if program.name.startswith("python") else sys.executable)
    shown = {*map(Path, _SYSTEM), *python.paths, *linked_inputs(folder), *_both_names(readable)}
    mounts = [
        ("--bind", str(home), HOME) if home else ("--tmpfs", HOME),
        *(("--bind", str(path), str(path)) for path in _both_names([folder, *writable])),
        *_read_only({*shown, *map(Path.resolve, python.paths), program.resolve()}),
        *_guards(folder),
        *_masks([folder, *shown]),
    ]
    mounts += _missing_links(program, mounts)
    environment = _environment(program) | dict(variables or {})
    if python.user_base:
        environment["PYTHONUSERBASE"] = python.user_base
    return _command([str(program), *argv[1:]], mounts, environment, folder)


def linked_inputs(folder: Path) -> set[Path]:
    """The files elsewhere that stand in `data/` as links, being too large to copy."""
    links = (path for path in folder.glob(f"{reserved.INPUTS}/*") if path.is_symlink())
    return {[*links_to(link)][1] for link in links if link.is_file()}


def furnish(home: Path) -> None:
    """Copies matplotlib's list of fonts, which it would otherwise make anew in every sandbox."""
    target = home / ".cache" / "matplotlib"
    target.mkdir(parents=True)
    for font_list in _font_lists():
        with suppress(OSError):
            shutil.copy(font_list, target)


@cache
def _font_lists() -> list[Path]:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("MPLCONFIGDIR") or caches / "matplotlib")
    if not any(folder.glob("fontlist-*.json")):
        making = [sys.executable, "-c", "import matplotlib.font_manager"]
        subprocess.run(making, capture_output=True, cwd="/")
    return list(folder.glob("fontlist-*.json"))


def _command(
    argv: list[str], mounts: Iterable[_Mount], environment: dict[str, str], folder: Path
) -> list[str]:
    # A mount hides those made under it before, so the outer ones go first.
    ordered = sorted(mounts, key=lambda mount: len(Path(mount[-1]).parts))
    return [
        # Not --clearenv: bubblewrap's own process can be read from inside.
        *(shutil.which("env") or "/usr/bin/env", "-i", shutil.which("bwrap") or "bwrap"),
        *(*_ISOLATION, "--proc", "/proc", "--dev", "/dev"),
        *(argument for mount in ordered for argument in mount),
        *(argument for item in environment.items() for argument in ("--setenv", *item)),
        *("--remount-ro", "/", "--chdir", str(folder), "--", *argv),
    ]


def _environment(program: Path) -> dict[str, str]:
    passed = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_ON
        or name.startswith(("LC_", "OPENBLAS_"))
        or name.endswith("_NUM_THREADS")
    }
    return passed | {
        "HOME": HOME,
        "TMPDIR": HOME,
        "PATH": f"{program.parent}:/usr/local/bin:/usr/bin:/bin",
    }


def _both_names(paths: Iterable[Path]) -> set[Path]:
    return {name for path in paths for name in (path.absolute(), path.resolve())}


def _read_only(paths: Iterable[Path]) -> list[_Mount]:
    existing = set(filter(Path.exists, paths))
    outermost = (path for path in existing if existing.isdisjoint(path.parents))
    return [("--ro-bind", str(path), str(path)) for path in sorted(outermost)]


def _guards(folder: Path) -> Iterator[_Mount]:
    """A mount point cannot be removed or renamed, and a device on it cannot be opened."""
    for name in (*reserved.PRIVATE_FILES, *reserved.READ_ONLY_FOLDERS):
        if (path := folder / name).is_symlink():
            raise InputError(f"{path} is a symbolic link, which the sandbox cannot protect")
        if name in reserved.READ_ONLY_FOLDERS:
            path.mkdir(exist_ok=True)
            yield "--ro-bind", str(path), str(path)
            continue
        if not path.exists():
            path.touch()
        yield "--ro-bind", os.devnull, str(path)


def _masks(folders: Iterable[Path]) -> Iterator[_Mount]:
    """For a run folder or a package that is also somebody's checkout."""
    for folder in folders:
        for path in (*folder.glob(".env"), *folder.glob(".env.*"), *folder.glob(".git")):
            if path.is_symlink():
                continue
            if path.is_file():
                yield "--ro-bind", os.devnull, str(path)
            elif path.name == ".git":
                yield "--tmpfs", str(path)


def _missing_links(program: Path, mounts: list[_Mount]) -> list[_Mount]:
    places = [mount[-1] for mount in mounts]
    missing = (link for link in links_to(program) if not any(map(link.is_relative_to, places)))
    return [("--symlink", str(program.resolve()), str(link)) for link in missing]
