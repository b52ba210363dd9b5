"""The steps that every notebook starts with. They leave the whole table in `df`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, code
from nbpilot_protocols.profile import FileProfile
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.joining import Join
from nbpilot_server.analyses.render import Source, lines
from nbpilot_server.analyses.step import Chapter, Step, cell, check, say, value, warn
from nbpilot_server.analyses.wording import bullets, count, listing, names
from nbpilot_server.table import Table, file_name, labels

_MAX_DESCRIBED = 40
_KINDS = {
    "number": "numeric",
    "category": "categorical",
    "boolean": "yes/no",
    "datetime": "date",
    "text": "free-text",
    "identifier": "identifier",
}


def chapter(facts: Facts[Any]) -> Chapter:
    """Makes `pd`, `np`, `plt`, `SEED` and `df`; with look-ups also `add_lookups(table)`."""
    joins = [Join(facts)] if facts.loaded.having("lookup") else []
    return Chapter("data", "The data", [Load(facts), *joins])


def setup(facts: Facts[Any], table: Table) -> list[Action]:
    shown = _shown_text(table)
    return cell(
        "setup",
        "$" in shown and "dollars",
        re.search(r"[^\x20-\u052f\u2010-\u2027\u20ac]", shown) and "other_scripts",
        seed=facts.run.options.seed,
    )


def noted(notes: list[str]) -> Iterator[Action]:
    if notes:
        yield say("Noted while reading:\n\n" + bullets(map(markdown.text, notes)), part="notebook")


class Load(Step):
    id = "load"
    title = "Load the data"
    why = "Read the files as they were saved, and confirm that every row and column arrived."
    is_essential = True
    part = "data"

    def work(self) -> Iterator[Action]:
        table = self.facts.loaded
        main, files = table.main, [table.main, *table.having("part")]
        yield from setup(self.facts, table)
        yield from cell(
            "load",
            "stacked" if len(files) > 1 else main.variable != "df" and "renamed",
            readings=lines(file.load_code.strip() for file in files),
            variables=[Source(file.variable) for file in files],
            variable=Source(main.variable),
        )
        kinds = Counter(column.kind for column in main.columns)
        named = names(map(file_name, files))
        if main.sample:
            yield from code(main.sample.summary_code.strip())
            yield say("The statistics of `whole_table` are exact, from all rows.", part="notebook")
        rows = value('whole_table["rows"].max()' if main.sample else "len(df)")
        yield say(
            f"{named} {'together hold' if len(files) > 1 else 'holds'} {rows} rows and",
            f"{count(len(main.columns), 'column')}:",
            listing(f"{number:,} {_KINDS[kind]}" for kind, number in kinds.most_common()) + ".",
        )
        if origins := [column.name for column in main.columns if column.is_origin]:
            yield say(f"Each row's origin is in {names(origins)}.")
        yield from _descriptions(main)
        if main.sample:
            yield from warn(
                f"The table is large, so the analysis uses a random sample of {value('len(df)')} "
                f"of its {rows} rows (seed {main.sample.seed}), unless it says otherwise."
            )
        yield from noted([note for file in table.files for note in file.warnings])
        tests_used = int(self.facts.spec.kind == "predict")
        if unused := table.having("other") + table.having("test")[tests_used:]:
            verb = "were" if len(files) > 1 else "was"
            yield from warn(
                f"Only {named} {verb} analysed, and not {names(map(file_name, unused))}."
            )

    def acceptance(self) -> list[str]:
        table = self.facts.loaded
        columns = sum(1 + len(column.companions) for column in table.main.columns)
        criteria = [
            check(
                f"df.shape == {(table.rows, columns)}",
                "The loaded table has as many rows and columns as the data was found to have.",
            )
        ]
        if table.main.sample:
            criteria.append(
                check(
                    f'whole_table["rows"].max() == {Table(self.facts.run.files).rows}',
                    "The statistics of the whole table count as many rows as the data has.",
                )
            )
        return criteria


def _descriptions(file: FileProfile) -> Iterator[Action]:
    described = [
        f"{markdown.code(column.name)}: {markdown.text(column.description)}"
        for column in file.columns
        if column.description
    ]
    if described:
        more = f" (the first {_MAX_DESCRIBED} of {len(described):,})" * (
            len(described) > _MAX_DESCRIBED
        )
        yield say(
            f"The file describes its columns{more}:\n\n" + bullets(described[:_MAX_DESCRIBED])
        )


def _shown_text(table: Table) -> str:
    """The names and values that may end up in a plot or a table."""
    return " ".join(
        f"{name} {column.examples} {labels(column)}" for name, column in table.columns.items()
    )
