"""Brings the user's data into the run folder."""

import asyncio
import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeAlias

from nbpilot_client.errors import InputError
from nbpilot_client.files import sha256
from nbpilot_protocols.goals import METRICS, metrics_named
from nbpilot_protocols.profile import FileProfile, ReadAs
from nbpilot_protocols.request import Run, RunOptions

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

FOLDER = "data"
LINK_FROM_BYTES = 100 * 2**20

_KEYWORDS = ("kind", "op", "aggregate", "period", "part", "order", "show", "metric")


@dataclass(frozen=True)
class Given:
    """The user's data, and what they said of how to read it."""

    data: Sequence[Data]
    read_as: ReadAs | None = None


def require_readable(data: Sequence[Data]) -> None:
    for item in data:
        if not isinstance(item, str | os.PathLike):
            if not hasattr(item, "to_parquet"):
                raise InputError(f"data must be paths or DataFrames, not {type(item).__name__}")
        elif not Path(item).exists():
            raise InputError(f"{item}: no such file")
        elif not Path(item).is_file():
            raise InputError(f"{item}: expected a file, and this is not one")


async def take_in(given: Given, folder: Path, run: Run) -> tuple[list[FileProfile], dict[str, str]]:
    """The profile and the SHA-256 of each input, now under `data/`."""
    stop = Event()
    working = asyncio.ensure_future(asyncio.to_thread(_take_in, given, folder, run, stop))
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        stop.set()
        await asyncio.gather(working, return_exceptions=True)  # before its files are cleared away
        raise


def _take_in(
    given: Given, folder: Path, run: Run, stop: Event
) -> tuple[list[FileProfile], dict[str, str]]:
    if not (data := given.data):
        return [], {}
    paths = [place(item, folder / FOLDER).relative_to(folder).as_posix() for item in data]
    with ThreadPoolExecutor(1) as thread:
        hashes = thread.map(sha256, [folder / path for path in paths])
        from nbpilot_client import intake  # pandas takes a while: this runs beside other work

        intake.STOP.set(stop)
        try:
            profiles = intake.profile_files(
                folder, paths, run.options.seed, read_as=given.read_as, wanted=wanted(run)
            )
        except intake.IntakeError as error:
            raise InputError(_as_given(str(error), data, [folder / p for p in paths])) from None
        return profiles, dict(zip(paths, hashes, strict=True))


def wanted(run: Run) -> str:
    """All the words by which the user may have named a column."""
    answers = [each.answer for each in run.answers]
    named = [run.options.target or "", *named_in_specs(run)]
    return "\n".join(filter(None, [run.problem, *answers, *named]))


def named_in_specs(run: Run) -> list[str]:
    """Columns, and the values that they are compared with."""
    return list(_texts([spec.model_dump(exclude_defaults=True) for spec in run.specs]))


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from _texts([part for field, part in data.items() if field not in _KEYWORDS])
    elif isinstance(data, list | tuple):
        for part in data:
            yield from _texts(part)


def _as_given(message: str, data: Sequence[Data], copies: list[Path]) -> str:
    """Names the user's file rather than our copy, which is about to be removed."""
    for item, copy in zip(data, copies, strict=True):
        if isinstance(item, str | os.PathLike):
            is_ours = Path(item).resolve().parent == copy.parent.resolve()  # as in a batch
            message = message.replace(f"{copy}:", f"{copy.name if is_ours else item}:")
    return message


def slow_reads(data: Sequence[Data]) -> list[str]:
    """A notice for each file that takes long enough to read for the user to wonder."""
    files = (Path(item) for item in data if isinstance(item, str | os.PathLike))
    return [
        f"Reading {file.name} ({size / 1e6:,.0f} MB)"
        for file in files
        if (size := file.stat().st_size) >= LINK_FROM_BYTES
    ]


def changed(folder: Path, hashes: dict[str, str]) -> list[str]:
    return [
        path
        for path, digest in hashes.items()
        if not (folder / path).is_file() or sha256(folder / path) != digest
    ]


def resolved(options: RunOptions, files: list[FileProfile]) -> RunOptions:
    """The options with their columns and metric spelled as the data and the engines have them."""
    names = [column.name for file in files for column in file.columns]
    kind, _, split_column = (options.split or "").partition(":")
    return options.replace(
        cores=_cores() if files else options.cores,
        target=options.target and _column(options.target, "--target", names),
        exclude=[_column(name, "--exclude", names) for name in options.exclude],
        split=f"{kind}:{_column(split_column, '--split', names)}"
        if split_column
        else options.split,
        metric=options.metric and _metric(options.metric),
    )


def _cores() -> int:
    from joblib import cpu_count  # it heeds affinity and a container's quota, and is slow to load

    return int(cpu_count())


def _column(name: str, flag: str, names: list[str]) -> str:
    alike = {known for known in names if known.casefold() == name.strip().casefold()}
    if name in names or len(alike) == 1:
        return name if name in names else alike.pop()
    if close := get_close_matches(name, names):
        hint = f"did you mean {' or '.join(map(repr, close))}?"
    else:
        hint = f"the columns are {', '.join(names[:30])}{' and more' if names[30:] else ''}"
    raise InputError(f"{flag}: the data has no column {name!r}; {hint}")


def _metric(name: str) -> str:
    if not (named := metrics_named(name)):
        raise InputError(f"--metric: unknown metric {name!r}; choose from {', '.join(METRICS)}")
    return named[0]


def place(item: Data, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    if not isinstance(item, str | os.PathLike):
        return _save_frame(item, _free_name(folder, "table.parquet"))
    source = Path(item).resolve()
    if source.parent == folder.resolve():
        return folder / source.name
    target = folder / Path(item).name
    if target.is_file() and filecmp.cmp(source, target, shallow=False):
        return target  # from a start that was killed
    target = _free_name(folder, target.name)
    try:
        if source.stat().st_size < LINK_FROM_BYTES:
            shutil.copyfile(source, target)
        else:
            _link(source, target)
    except OSError as error:
        raise InputError(f"{item}: {error.strerror}") from None
    return target


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another file system
        target.symlink_to(source)


def _save_frame(frame: "pd.DataFrame", target: Path) -> Path:
    from pandas.api.types import infer_dtype

    # A named index is data, such as the dates of a time series; an unnamed one only counts rows.
    is_data = any(name is not None and name not in frame.columns for name in frame.index.names)
    table = frame.reset_index(drop=not is_data)
    table.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in table.columns
    ]
    for at, (_, column) in enumerate(table.items()):
        # Parquet would move times with several offsets to one zone, and lose their clocks.
        if column.dtype == object and infer_dtype(column) == "datetime":
            table.isetitem(at, column.map(lambda time: time.isoformat(), na_action="ignore").array)
    try:
        table.to_parquet(target, index=False)
    except (ValueError, TypeError, NotImplementedError):  # mixed types, or repeated names
        target.unlink(missing_ok=True)
        target = _free_name(target.parent, "table.csv")
        table.to_csv(target, index=False)
    return target


def _free_name(folder: Path, name: str) -> Path:
    stem, dot, suffixes = name.partition(".")
    path, number = folder / name, 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{dot}{suffixes}"
    return path
