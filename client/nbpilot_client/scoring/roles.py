"""Which of the given files is which of the tables that a model takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from nbpilot_client import intake
from nbpilot_client.errors import InputError
from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.errors import listed
from nbpilot_client.intake.like import column_names
from nbpilot_client.scoring.models import Outline
from nbpilot_protocols.profile import FileProfile, ReadAs


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    """The model's argument."""
    trained_on: FileProfile
    columns: list[str]
    is_optional: bool = False
    """Whether the run's own copy will do."""

    @property
    def label(self) -> str:
        return _label(self.trained_on)

    def __str__(self) -> str:
        return f"{self.label} (with {listed(self.columns, 6)})"


@dataclass(frozen=True)
class Part:
    """A file, or one sheet of it."""

    file: Path
    sheet: str | None = None
    is_offered: bool = False
    """Whether it only came along, so that nothing is wrong if the model has no use for it."""
    is_the_runs: bool = False
    place: int = 0
    """Among what was given."""
    called: str | None = None
    """By the user, if not by its file's name."""

    def __str__(self) -> str:
        return self.called or self.sheet or self.file.name

    def blamed(self, error: intake.IntakeError) -> InputError:
        return InputError(str(error).replace(str(self.file), self.called or str(self.file)))

    def read_as(self, trained_on: FileProfile, said: ReadAs | None) -> ReadAs:
        both = (trained_on.read_as or ReadAs()).overruled_by(said) or ReadAs()
        return both.replace(sheets=[self.sheet]) if self.sheet else both


def roles_of(outline: Outline, files: Sequence[FileProfile]) -> list[Role]:
    """The first is the table whose rows are scored."""
    main = next(file for file in files if file.role == "main")
    if not outline.tables:
        return [Role("table", main, [name for name in outline.columns if main.column(name)])]
    roles = []
    for at, (name, columns) in enumerate(outline.tables.items()):
        own = [file for file in files if file.path == outline.files.get(name)] or [main]
        sheets = [sheet for file in own for sheet in (file, *file.other_sheets)]
        file = max(sheets, key=lambda f: (all(map(f.column, columns)), _likeness(name, _label(f))))
        is_optional = name in outline.kept or bool(at and not outline.entity)
        roles.append(Role(name, file, columns, is_optional))
    return roles


def matched(parts: list[Part], roles: list[Role], said: ReadAs | None) -> dict[Role, list[Part]]:
    """Several files of one role are more rows of it."""
    found: dict[Role, list[Part]] = {role: [] for role in roles}
    if len(roles) == 1:
        return {roles[0]: parts}
    for part in (sheet for each in parts for sheet in _sheets(each, said)):
        if role := _role_of(part, roles, said):
            found[role].append(part)
    if absent := [role for role in roles if not (found[role] or role.is_optional)]:
        taken = [f"{p} was taken as {role.label}" for role in roles for p in found[role]]
        raise InputError(
            f"the model also needs a table like {' and one like '.join(map(str, absent))}"
            + f"; {', '.join(taken)}" * bool(taken)
        )
    return found


def _label(file: FileProfile) -> str:
    if file.origin and file.origin.table:
        return file.origin.table
    sheets = file.read_with.sheets if file.read_with else []
    return Path(file.path).name + f" [{', '.join(sheets)}]" * bool(sheets)


def _likeness(name: str, title: str) -> int:
    """2 if the title has all of the name, and 1 if it has half."""
    own = name_key(name)
    return (
        SequenceMatcher(None, own, name_key(title)).find_longest_match().size * 2 // len(own or "?")
    )


def _sheets(part: Part, said: ReadAs | None) -> list[Part]:
    if len(names := intake.sheet_names(part.file)) < 2:
        return [part]
    return [Part(part.file, name, is_offered=True) for name in (said and said.sheets) or names]


def _role_of(part: Part, roles: list[Role], said: ReadAs | None) -> Role | None:
    try:
        names = column_names(part.file, part.read_as(roles[0].trained_on, said))
    except intake.IntakeError as error:
        if part.is_offered:
            return None
        raise part.blamed(error) from None
    has = set(map(name_key, names))

    def fit(role: Role) -> float:
        """How much of what the role needs is there, and how much of what is there it had."""
        needed = set(map(name_key, role.columns))
        had = {name_key(column.name) for column in role.trained_on.columns}
        return len(needed & has) / len(needed) + len(had & has) / len(has)

    def likeness(role: Role) -> int:
        return _likeness(role.name, str(part))

    best, second = sorted(roles, key=lambda role: (fit(role), likeness(role)), reverse=True)[:2]
    if fit(best) <= 1 and not set(map(name_key, best.columns)) <= has:
        # With no header, say. Reading it as its namesake then works, or tells what it lacks.
        if namesakes := [role for role in roles if likeness(role) == 2]:
            return namesakes[0]
        if part.is_offered:
            return None
        raise InputError(
            f"Cannot read {part}: it lacks the columns of every table that the model takes: "
            f"{'; '.join(map(str, roles))}. It has {listed(names, 10)}."
        )
    if (fit(best), likeness(best)) == (fit(second), likeness(second)):
        raise InputError(
            f"{part} could be {best.label} or {second.label}, since both have its columns. "
            "Name it after the one that it is."
        )
    return best
