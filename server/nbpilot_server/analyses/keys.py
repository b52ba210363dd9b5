"""How each look-up attaches to `df`, directly or through another look-up."""

from dataclasses import dataclass

from nbpilot_protocols.profile import FileProfile
from nbpilot_server.table import Table


@dataclass(frozen=True)
class Lookup:
    file: FileProfile
    keys: dict[str, str]
    """For each column of its key, the one in `df` that it matches."""
    added: dict[str, str]
    """For each of its other columns, the name in `df`."""
    is_repeated: bool
    """Whether one of its rows may stand beside several of the main table's."""


def lookups_of(table: Table) -> list[Lookup]:
    """Each comes after the one that it is joined through."""
    files = {file.path: file for file in table.having("lookup")}
    found: dict[str, Lookup] = {}

    def visit(path: str) -> Lookup:
        if path not in found:
            join = files[path].join
            assert join
            near = visit(join.through) if join.through else None
            pairs = {join.main_column: join.lookup_column} | join.also
            in_df = near.keys | near.added if near else {}
            sources = [near.file] if near else [table.main, *table.having("part")]
            found[path] = Lookup(
                files[path],
                {ours: in_df.get(theirs, theirs) for theirs, ours in pairs.items()},
                table.joined_names[path],
                bool(near and near.is_repeated) or not any(_is_unique(c, sources) for c in pairs),
            )
        return found[path]

    for path in files:
        visit(path)
    return list(found.values())


def _is_unique(name: str, files: list[FileProfile]) -> bool:
    """Of several parts, the profiles cannot tell. Nor can a sample's."""
    column = files[0].column(name)
    is_whole = len(files) == 1 and not files[0].sample
    return is_whole and column is not None and column.distinct + column.missing >= files[0].rows
