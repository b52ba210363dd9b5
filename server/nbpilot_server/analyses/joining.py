"""The step that adds the columns of look-up tables to `df`."""

from collections.abc import Iterable, Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.keys import Lookup, lookups_of
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import Step, cell, check, say, section, value
from nbpilot_server.analyses.wording import names
from nbpilot_server.table import file_name


class Join(Step):
    id = "join"
    title = "Join the look-up tables"
    why = "A join on a key that repeats would silently multiply rows, so the key is checked."
    is_essential = True
    part = "data"

    def work(self) -> Iterator[Action]:
        lookups = lookups_of(self.facts.loaded)
        calls = [*map(_joining, lookups)]
        chained = "\n    ".join(["(", "table", *calls]) + "\n)"
        yield section("Look-up tables")
        yield from cell(
            "join",
            lookups=Source("\n\n".join(map(_reading, lookups))),
            joins=Source(chained if calls[1:] else f"table{calls[0]}"),
        )
        yield say(
            *map(_finding, lookups),
            "Each key is unique in its look-up, so no row was repeated or lost.",
        )

    def acceptance(self) -> list[str]:
        table = self.facts.loaded
        return [
            *(
                check(
                    f"{file.variable}.index.is_unique",
                    f"No key occurs twice in {markdown.code(file_name(file))}.",
                )
                for file in table.having("lookup")
            ),
            check(
                f"df.shape == {(table.rows, len(table.columns) + len(table.companions))}",
                "The join added the expected columns, and the number of rows did not change.",
            ),
        ]


def _reading(lookup: Lookup) -> str:
    file, renamed = lookup.file, {old: new for old, new in lookup.added.items() if old != new}
    return render(
        "lookup",
        any(column.missing for column in file.columns if column.name in lookup.keys) and "gaps",
        renamed and "renamed",
        reading=Source(file.load_code.strip()),
        variable=Source(file.variable),
        key=_one_or_list(lookup.keys),
        renamed=renamed,
    )


def _joining(lookup: Lookup) -> str:
    on = literal(_one_or_list(lookup.keys.values()))
    return f'.join({lookup.file.variable}, on={on}, validate="many_to_one")'


def _finding(lookup: Lookup) -> str:
    file, on = lookup.file, literal(_one_or_list(lookup.keys.values()))
    keys = f"df[{on}]" if len(lookup.keys) == 1 else f"pd.MultiIndex.from_frame(df[{on}])"
    matched = value(f"int({keys}.isin({file.variable}.index).sum())")
    added = [name for own, name in lookup.added.items() if file.column(own)]  # not companions
    is_declared = file.origin and file.origin.link and file.origin.link.is_declared
    return (
        f"{markdown.code(file_name(file))} adds {names(added) or 'nothing'} by "
        f"{names(lookup.keys.values())}{', as the database declares' if is_declared else ''}; "
        f"{matched} of the {value('len(df)')} rows find a match."
    )


def _one_or_list(columns: Iterable[str]) -> str | list[str]:
    first, *others = columns
    return [first, *others] if others else first
