"""Profiles one file, or the files of a run together."""

from dataclasses import replace
from pathlib import Path

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.errors import IntakeError, blaming
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.load import load
from nbpilot_client.intake.profiling.describe import describe
from nbpilot_client.intake.profiling.labels import with_labels_capped
from nbpilot_client.intake.profiling.roles import Described, agree, are_alike, assign, choose_main
from nbpilot_client.intake.profiling.sampling import with_samples
from nbpilot_client.intake.raw import Expected
from nbpilot_protocols.profile import FileProfile, ReadAs, Spelling


def profile_file(file: Path, read_as: ReadAs | None = None) -> FileProfile:
    return profile_files(Path(), [str(file)], read_as=read_as)[0]


def profile_files(
    folder: Path, paths: list[str], seed: int = 0, read_as: ReadAs | None = None, wanted: str = ""
) -> list[FileProfile]:
    """One profile for each of `paths`, which are relative to `folder`. Exactly one is main.

    `wanted` is the problem's words: the sheet and the file that have its columns are preferred.
    """
    if not paths:
        raise IntakeError("No data file was given.")
    sources = [_identified(folder / path, path) for path in paths]
    catalogs = tuple(source for source in sources if source.format == "sas7bcat")
    paths = [p for p, source in zip(paths, sources, strict=True) if source not in catalogs] or paths
    expected = Expected(read_as=read_as or ReadAs(), wanted=wanted, catalogs=catalogs)
    files = [described(folder / path, path, expected) for path in paths]
    if len(files) == 1:
        return finished(files, seed)
    with blaming(folder / paths[0]):
        main = choose_main(files)
        family = [file for file in files if file is not main and are_alike(main, file)]
        rest = [file for file in files if not are_alike(main, file)]
        agreed = agree(main, family, rest)
        # Other tables share only their keys with the main one, and codes must stay codes.
        codes = {name: found for name, found in agreed.items() if found.code_width is not None}
        position = next(at for at, file in enumerate(files) if file is main)
        files = [
            _conformed(folder, file, agreed if are_alike(main, file) else codes, expected)
            for file in files
        ]
        profiles = assign(files[position], files)
        files = [replace(file, profile=new) for file, new in zip(files, profiles, strict=True)]
        return finished(files, seed)


def finished(files: list[Described], seed: int) -> list[FileProfile]:
    return with_labels_capped(with_samples(files, seed))


def _identified(file: Path, shown: str) -> Source:
    with blaming(file):
        return identify(file, shown)


def described(file: Path, shown: str, expected: Expected) -> Described:
    with blaming(file):
        loaded = load(file, shown, expected)
        profile = describe(loaded, shown)
    if expected.read_as != ReadAs():
        profile = profile.replace(read_as=expected.read_as)
    return Described(profile, loaded.table, loaded.portions)


def _conformed(
    folder: Path, file: Described, agreed: dict[str, Spelling], expected: Expected
) -> Described:
    """Reads a file again only if the agreed spellings could change it."""
    wanted = {name_key(name): (name, spelling) for name, spelling in agreed.items()}
    for column in file.profile.columns:
        name, spelling = wanted.get(name_key(column.name), (column.name, None))
        ours = column.spelling
        if spelling is None or ours is None or (name, spelling) == (column.name, ours):
            continue
        if name != column.name or spelling.holds != ours.holds or _may_differ(ours, spelling):
            path = file.profile.path
            return described(folder / path, path, replace(expected, spellings=agreed))
    return file


def _may_differ(ours: Spelling, agreed: Spelling) -> bool:
    return bool(ours.guessed) or {ours.na_is_value, agreed.na_is_value} == {True, False}
