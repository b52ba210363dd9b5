"""Works out how several files relate: parts, a test set, look-up tables."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import name_key, name_words
from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.code import with_variable
from nbpilot_client.intake.errors import IntakeError
from nbpilot_client.intake.formats.mentions import mentions, stem_of
from nbpilot_client.intake.profiling.agreement import for_all
from nbpilot_client.intake.profiling.joins import find_join
from nbpilot_client.intake.size import Portions
from nbpilot_protocols.profile import FileProfile, Spelling

_TEST_WORDS = {"test", "testing", "holdout", "valid", "validation", "val", "eval", "unseen"}
_TRAIN_WORDS = {"train", "training"}


@dataclass(frozen=True)
class Described:
    profile: FileProfile
    table: pd.DataFrame | Spool
    portions: Portions | None

    @property
    def keys(self) -> set[str]:
        return {name_key(column.name) for column in self.profile.columns if not column.is_origin}

    def is_named(self, words: set[str]) -> bool:
        return bool(words.intersection(name_words(PurePath(self.profile.path).name)))


def choose_main(files: list[Described], wanted: str = "") -> Described:
    """The file that, with those that attach to it, has the columns that are asked for.

    Then the one to which most others attach; then the fullest; then the first.
    """

    def merit(main: Described) -> tuple[bool, int, int, bool, bool, int]:
        others = [file for file in files if file is not main]
        family = [file for file in others if are_alike(main, file)]
        links = [(_attachment(main, file), file) for file in others if not are_alike(main, file)]
        reached = [main, *(file for strength, file in links if strength)]
        lacks_target = any(main.keys < file.keys for file in family)
        rows = sum(file.profile.rows for file in [main, *family])
        return (
            not lacks_target and not (family and _is_unlabelled(main, family)),
            mentions(wanted, {column.name for file in reached for column in file.profile.columns}),
            sum(strength for strength, _ in links) + 2 * len(family),
            not (family and main.is_named(_TEST_WORDS)),
            main.is_named(_TRAIN_WORDS),
            rows * len(main.keys),
        )

    return max(files, key=merit)


def are_alike(one: Described, other: Described) -> bool:
    """The same columns, but for a few that one of them lacks."""
    fewer, more = sorted([one.keys, other.keys], key=len)
    lacking = len(more - fewer)
    return fewer <= more and lacking <= max(1, len(more) // 4) and lacking <= 10


def _attachment(main: Described, other: Described) -> int:
    """A many-to-one join shows which table is the main one; a one-to-one join works both ways."""
    join = find_join(main.profile, main.table, other.profile, other.table)
    return 0 if join is None else 1 if main.table[join.main_column].is_unique else 2


def _is_unlabelled(file: Described, family: list[Described]) -> bool:
    """Whether a column that its relatives fill is there, but empty."""
    empty = {name_key(c.name) for c in file.profile.columns if not c.distinct}
    return any(
        name_key(column.name) in empty and not column.missing
        for other in family
        for column in other.profile.columns
    )


def agree(main: Described, family: list[Described], rest: list[Described]) -> dict[str, Spelling]:
    """How the main file's columns are to be read in it and its family.

    The main file decides, except where it had to guess and another file knows.
    """
    agreed = {name_key(c.name): (c.name, c.spelling) for c in main.profile.columns if c.spelling}
    for file in family + rest:
        is_kin = any(file is kin for kin in family)
        for column in file.profile.columns:
            if (key := name_key(column.name)) not in agreed or column.spelling is None:
                continue
            (name, ours), theirs = agreed[key], column.spelling
            has_zeros = theirs.code_width is not None and main.table[name].dtype.kind in "if"
            knows = ours.guessed and not theirs.guessed and theirs.holds == ours.holds
            knows = knows and (theirs.decimal, theirs.day_first) != (None, None)
            if has_zeros or (is_kin and (knows or ours.holds == "nothing")):
                agreed[key] = name, theirs
    kin = [{name_key(c.name): c for c in file.profile.columns} for file in [main, *family]]
    return {
        name: for_all(found, [own[key] for own in kin if key in own])
        for key, (name, found) in agreed.items()
    }


def assign(main: Described, files: list[Described]) -> list[FileProfile]:
    profiles, variables = [], {"df"}
    for file in files:
        if file is main:
            profiles.append(file.profile)
            continue
        variables.add(variable := variable_for(file.profile.path, variables))
        code = with_variable(file.profile.load_code, variable)
        profiles.append(related(main, file).replace(variable=variable, load_code=code))
    _refuse_summary(profiles)
    return profiles


def _refuse_summary(profiles: list[FileProfile]) -> None:
    """Stacking a year's file on those of its months would count everything twice."""
    stacked = [file for file in profiles if file.role in ("main", "part")]
    for file in stacked if len(stacked) > 2 else []:
        others = [other for other in stacked if other is not file]
        amounts = [c for c in file.columns if c.kind == "number" and c.sum]
        totals = [
            sum(c.sum or 0 for other in others for c in other.columns if c.name == amount.name)
            for amount in amounts
        ]
        # In a run of files, March may equal January and February by chance.
        names = [stem_of(PurePath(one.path).stem) for one in (file, *others)]
        is_apart = names[0] not in names[1:] and file.rows > 1
        if amounts and is_apart and np.allclose([c.sum or 0 for c in amounts], totals, rtol=1e-9):
            raise IntakeError(
                f"The figures in {PurePath(file.path).name} add up to those of the other files "
                "with its columns, and would count twice. Give it alone, or only the others."
            )


def related(main: Described, file: Described) -> FileProfile:
    profile = file.profile
    if are_alike(main, file) and file.keys <= main.keys:
        if _are_equal(file.table, main.table):
            return _other(profile, f"It repeats {main.profile.path}, so it is not used.")
        kinds = {column.name: column.kind for column in main.profile.columns}
        columns = [c.replace(kind=kinds.get(c.name, c.kind)) for c in profile.columns]
        is_test = (
            file.keys < main.keys
            or (file.is_named(_TEST_WORDS) and not main.is_named(_TEST_WORDS))
            or _is_unlabelled(file, [main])
        )
        return profile.replace(role="test" if is_test else "part", columns=columns)
    if join := find_join(main.profile, main.table, profile, file.table):
        if unmatched := round((1 - join.matched) * main.profile.rows):
            profile = profile.noting(
                f"{unmatched:,} of the {main.profile.rows:,} rows of {main.profile.path} "
                f"find no match here on {join.main_column!r}."
            )
        return profile.replace(role="lookup", join=join)
    return _other(
        profile,
        f"{profile.path} has neither the columns of {main.profile.path} nor a unique key "
        "that matches one of them, so it is not combined with it.",
    )


def _are_equal(one: pd.DataFrame | Spool, other: pd.DataFrame | Spool) -> bool:
    if isinstance(one, Spool):
        return one.equals(other)
    return isinstance(other, pd.DataFrame) and one.equals(other)


def _other(profile: FileProfile, warning: str) -> FileProfile:
    return profile.replace(role="other").noting(warning)


def variable_for(path: str, taken: set[str]) -> str:
    words = re.findall(r"[a-z0-9]+", PurePath(path).name.lower().partition(".")[0])
    stem = "_".join(words[:3])[:20].strip("_")
    if not stem[:1].isalpha():
        stem = f"table_{stem}".rstrip("_")
    candidates = (f"{stem}{f'_{n}' if n > 1 else ''}_df" for n in range(1, len(taken) + 2))
    return next(name for name in candidates if name not in taken)
