"""Profiles one file, or the files of a run together."""

from dataclasses import replace
from pathlib import Path

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.columns.given import check_names
from nbpilot_client.intake.errors import IntakeError, blaming, listed
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.formats.origins import with_origins
from nbpilot_client.intake.formats.workbook import sheet_names
from nbpilot_client.intake.load import load
from nbpilot_client.intake.profiling.agreement import may_differ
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
    _check_sheets(expected.read_as.sheets, [folder / path for path in paths])
    files = [described(folder / path, path, expected) for path in paths]
    check_names(expected.read_as, (c.name for file in files for c in file.profile.columns))
    _check_used(expected.read_as, files, folder / paths[0])
    if len(files) == 1:
        return finished(files, seed)
    with blaming(folder / paths[0]):
        main = choose_main(files, wanted)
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
    return with_labels_capped(with_origins(with_samples(files, seed)))


def _check_sheets(chosen: list[str], files: list[Path]) -> None:
    """Each must be in some workbook. One that has none of them is read as if none were chosen."""
    present = [name for file in files for name in sheet_names(file)] if chosen else []
    if absent := [name for name in chosen if name_key(name) not in map(name_key, present)]:
        cause = f"the sheets are {listed(present, 20)}" if present else "it is not a workbook"
        raise IntakeError(f"Cannot read {files[0]}: there is no --sheet {absent[0]!r}; {cause}.")


def _check_used(read_as: ReadAs, files: list[Described], first: Path) -> None:
    """A choice that fits no file would be ignored in silence."""
    used = [file.profile.read_with or ReadAs() for file in files]
    for name, needs in [("separator", "delimited text"), ("header_row", "text or a workbook")]:
        if getattr(read_as, name) is not None and all(getattr(u, name) is None for u in used):
            flag = name.replace("_", "-")
            raise IntakeError(f"Cannot read {first}: --{flag} is for {needs}, which it is not.")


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
        if name != column.name or spelling.holds != ours.holds or may_differ(ours, spelling):
            path = file.profile.path
            return described(folder / path, path, replace(expected, spellings=agreed))
    return file
