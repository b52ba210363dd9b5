"""Brings the user's data into the run folder."""

import asyncio
import filecmp
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from functools import partial
from itertools import zip_longest
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nbpilot_client.databases.address import Selection
from nbpilot_client.errors import InputError
from nbpilot_client.files import free_name, sha256
from nbpilot_client.given import Data, Given, Item, wanted
from nbpilot_protocols.goals import METRICS, metrics_named
from nbpilot_protocols.profile import FileProfile, ReadAs
from nbpilot_protocols.request import Run, RunOptions

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
Tell = Callable[[str], None]

FOLDER = "data"
LINK_FROM_BYTES = 100 * 2**20


async def take_in(
    given: Given, folder: Path, run: Run, tell: Tell = lambda _: None
) -> tuple[list[FileProfile], dict[str, str]]:
    """The profile and the SHA-256 of each input, now under `data/`."""
    if not given.data:
        return [], {}
    words = wanted(run) if given.wanted is None else given.wanted
    placed = await gather(given.data, folder, words, tell, given.names)
    for file in placed:
        if (size := file.copy.stat().st_size) >= LINK_FROM_BYTES:  # long enough to wonder
            tell(f"Reading {file.copy.name} ({size / 1e6:,.0f} MB)")
    return await _stoppable(partial(_profile, placed, folder, run, given.read_as, words))


class Placed(NamedTuple):
    copy: Path
    shown: str
    """The user's name for it, since our copy is removed if it cannot be read."""
    is_ours: bool
    """Whether it was made in the run folder. Only such a file is believed to be a snapshot."""


async def gather(
    data: Sequence[Item], folder: Path, words: str, tell: Tell, names: Sequence[str] = ()
) -> list[Placed]:
    """Puts files, frames and snapshots of databases under `data/`."""
    inputs, loop = folder / FOLDER, asyncio.get_running_loop()

    def tell_there(text: str) -> None:
        loop.call_soon_threadsafe(tell, text)

    def placed(item: Item, name: str | None, stop: Event) -> list[Placed]:
        if isinstance(item, Selection):
            from nbpilot_client.databases.fetching import fetch  # Arrow is slow to import

            inputs.mkdir(exist_ok=True)
            return [Placed(f, f.name, True) for f in fetch(item, inputs, words, stop, tell_there)]
        copy = place(item, inputs, name)
        if not isinstance(item, str | os.PathLike):
            return [Placed(copy, copy.name, False)]
        is_ours = Path(item).resolve().parent == inputs.resolve()  # as in a batch
        return [Placed(copy, copy.name if is_ours else str(item), is_ours)]

    works = (partial(placed, item, name) for item, name in zip_longest(data, names))
    return [file for work in works for file in await _stoppable(work)]


async def _stoppable(work: Callable[[Event], T]) -> T:
    stop = Event()
    working = asyncio.ensure_future(asyncio.to_thread(work, stop))
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        stop.set()
        await asyncio.gather(working, return_exceptions=True)  # before its files are cleared away
        raise


def _profile(
    placed: list[Placed], folder: Path, run: Run, read_as: ReadAs | None, words: str, stop: Event
) -> tuple[list[FileProfile], dict[str, str]]:
    paths = [file.copy.relative_to(folder).as_posix() for file in placed]
    with ThreadPoolExecutor(1) as thread:
        hashes = thread.map(sha256, [file.copy for file in placed])
        from nbpilot_client import intake  # pandas takes a while: this runs beside other work
        from nbpilot_client.databases.profiling import profile_tables
        from nbpilot_client.databases.snapshot import origin_of

        found = ((p, origin_of(f.copy)) for p, f in zip(paths, placed, strict=True) if f.is_ours)
        origins = {path: origin for path, origin in found if origin}
        intake.STOP.set(stop)
        try:
            profiles = profile_tables(folder, paths, origins, run.options.seed, read_as, words)
        except intake.IntakeError as error:
            message = str(error)
            for file in placed:
                message = message.replace(f"{file.copy}:", f"{file.shown}:")
            raise InputError(message) from None
        return profiles, dict(zip(paths, hashes, strict=True))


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


def place(item: Data, folder: Path, name: str | None = None) -> Path:
    """`name` is without a suffix."""
    folder.mkdir(exist_ok=True)
    if not isinstance(item, str | os.PathLike):
        return _save_frame(item, free_name(folder, f"{name or 'table'}.parquet"))
    source = Path(item).resolve()
    if source.parent == folder.resolve():
        return folder / source.name
    target = folder / (name + "".join(Path(item).suffixes[-2:]) if name else Path(item).name)
    if target.is_file() and filecmp.cmp(source, target, shallow=False):
        return target  # from a start that was killed
    target = free_name(folder, target.name)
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
        target = free_name(target.parent, f"{target.stem}.csv")
        table.to_csv(target, index=False)
    return target
