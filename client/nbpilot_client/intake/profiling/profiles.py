"""Profiles one file, or the files of a run together."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.code import with_variable
from nbpilot_client.intake.columns.given import check_names
from nbpilot_client.intake.errors import IntakeError, blaming, listed
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.formats.mentions import speaks_of_histories
from nbpilot_client.intake.formats.origins import with_origins
from nbpilot_client.intake.formats.sheets import named
from nbpilot_client.intake.formats.workbook import HOW_TO_CHOOSE, sheet_names
from nbpilot_client.intake.load import load
from nbpilot_client.intake.profiling.agreement import may_differ
from nbpilot_client.intake.profiling.describe import describe
from nbpilot_client.intake.profiling.kinds import has_key_name
from nbpilot_client.intake.profiling.labels import with_labels_capped
from nbpilot_client.intake.profiling.references import Declared, with_references
from nbpilot_client.intake.profiling.roles import (
    Described,
    agree,
    are_alike,
    assign,
    choose_main,
    variable_for,
)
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
    files = [_first_table(folder / path, path, expected) for path in paths]
    sheets = [sheet for file in files for sheet in _other_sheets(folder, file, expected)]
    check_names(expected.read_as, (c.name for file in files + sheets for c in file.profile.columns))
    _check_used(expected.read_as, files, folder / paths[0])
    if len(files) == 1:
        return finished(files, seed, sheets)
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
        return finished(files, seed, sheets)


def finished(
    files: list[Described], seed: int, sheets: Sequence[Described] = (), declared: Declared = ()
) -> list[FileProfile]:
    tables = list(files)
    for sheet in sheets:
        [name] = _sheets_read(sheet)
        variable = variable_for(name, {table.profile.variable for table in tables})
        code = with_variable(sheet.profile.load_code, variable)
        tables.append(
            replace(sheet, profile=sheet.profile.replace(variable=variable, load_code=code))
        )
    profiles = [with_references(table, tables, declared) for table in tables]
    referred = {each.table for profile in profiles for each in profile.refers}
    keys = {key for file in files for key in file.keys if has_key_name(key)}
    related = [
        profile
        for sheet, profile in zip(sheets, profiles[len(files) :], strict=True)
        if profile.refers or profile.variable in referred or keys & sheet.keys
    ]
    files = [
        replace(file, profile=_with_sheets(new, [s for s in related if s.path == new.path]))
        for file, new in zip(files, profiles, strict=False)
    ]
    return with_labels_capped(with_origins(with_samples(files, seed)))


def _with_sheets(file: FileProfile, sheets: list[FileProfile]) -> FileProfile:
    def marked(table: FileProfile) -> FileProfile:
        """A history leaves out none of these sheets."""
        choosing = [warning for warning in table.warnings if warning.endswith(HOW_TO_CHOOSE)]
        return table.replace(about_df=[*table.about_df, *choosing])

    return marked(file).replace(other_sheets=[*map(marked, sheets)]) if sheets else file


def _first_table(file: Path, shown: str, expected: Expected) -> Described:
    """Sheets that are rivals for one table may together be the tables of a history."""
    try:
        return described(file, shown, expected)
    except IntakeError:
        if not (names := _sheets_of_histories(file, expected)):
            raise
        return described(file, shown, _only(names[0], expected))


def _other_sheets(folder: Path, file: Described, expected: Expected) -> Iterator[Described]:
    path = file.profile.path
    for name in _sheets_of_histories(folder / path, expected):
        if name not in _sheets_read(file):
            with suppress(IntakeError):  # notes or a chart, say
                sheet = described(folder / path, path, _only(name, expected))
                if sheet.keys != file.keys:
                    yield sheet


def _sheets_of_histories(file: Path, expected: Expected) -> list[str]:
    names = sheet_names(file) if speaks_of_histories(expected.wanted) else []
    return named(names, expected.read_as.sheets) or names


def _only(sheet: str, expected: Expected) -> Expected:
    return replace(expected, read_as=expected.read_as.replace(sheets=[sheet]))


def _sheets_read(file: Described) -> list[str]:
    return file.profile.read_with.sheets if file.profile.read_with else []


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
