"""The recipes that every notebook starts with. They leave the whole table in `df`."""

import re
from collections import Counter
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, UpdateTitle, code
from nbpilot_protocols.profile import FileProfile
from nbpilot_server.engines.builtin.recipe import Facts, Recipe, cell, say, section, value, warn
from nbpilot_server.engines.builtin.render import Source, literal
from nbpilot_server.engines.builtin.table import Table, file_name
from nbpilot_server.engines.builtin.wording import bullets, count, listing, names

_KINDS = {
    "number": "numeric",
    "category": "categorical",
    "boolean": "yes/no",
    "datetime": "date",
    "text": "free-text",
    "identifier": "identifier",
}


def recipes(facts: Facts) -> list[Recipe]:
    """Makes `pd`, `np`, `plt`, `SEED` and `df`; with look-ups also `add_lookups(table)`."""
    return [LOAD, JOIN] if facts.table.having("lookup") else [LOAD]


def _load(facts: Facts) -> Iterator[Action]:
    table, target = facts.table, facts.problem.target
    main, parts = table.main, table.having("part")
    yield UpdateTitle(title=f"Predicting {target}" if target else f"Exploring {file_name(main)}")
    shown = _shown_text(table)
    yield from cell(
        "setup",
        seed=facts.run.options.seed,
        has_dollars="$" in shown,
        has_other_scripts=bool(re.search(r"[^\x20-\u052f\u2010-\u2027\u20ac]", shown)),
    )
    yield from cell(
        "load",
        code=[Source(file.load_code.strip()) for file in [main, *parts]],
        variables=[Source(file.variable) for file in [main, *parts]],
    )
    kinds = Counter(column.kind for column in main.columns)
    files = names(map(file_name, [main, *parts]))
    if main.sample:
        yield from code(main.sample.summary_code.strip())
    rows = value('whole_table["rows"].max()' if main.sample else "len(df)")
    yield say(
        f"{files} {'together hold' if parts else 'holds'} {rows} rows and",
        f"{count(len(main.columns), 'column')}:",
        listing(f"{number:,} {_KINDS[kind]}" for kind, number in kinds.most_common()) + ".",
    )
    if main.sample:
        yield from warn(
            f"The statistics of `whole_table` are exact, from all {rows} rows. The rest uses a "
            f"random sample of {value('len(df)')} rows (seed {main.sample.seed}), unless it says "
            "otherwise."
        )
    if notes := [note for file in table.files for note in file.warnings]:
        yield say("Noted while reading:\n\n" + bullets(map(markdown.text, notes)))
    if unused := table.having("other") + table.having("test")[1 if target else 0 :]:
        yield from warn(f"Only {files} was analysed, and not {names(map(file_name, unused))}.")


def _load_criteria(facts: Facts) -> list[str]:
    criteria = [f"df.shape == {(facts.table.rows, len(facts.table.main.columns))}"]
    if facts.table.main.sample:
        criteria.append(f'whole_table["rows"].max() == {Table(facts.run.files).rows}')
    return criteria


def _shown_text(table: Table) -> str:
    """The names and values that may end up in a plot or a table."""
    return " ".join(
        f"{name} {column.examples} {column.counts}" for name, column in table.columns.items()
    )


def _join(facts: Facts) -> Iterator[Action]:
    lookups = [_lookup(file, facts.table) for file in facts.table.having("lookup")]
    yield section("Look-up tables")
    yield from cell("join", lookups=lookups)
    findings = []
    for file in facts.table.having("lookup"):
        assert file.join
        matched = f"df[{literal(file.join.main_column)}].isin({file.variable}.index).mean()"
        added = names(facts.table.joined_names[file.path].values())
        findings.append(
            f"{markdown.code(file_name(file))} adds {added} by "
            f"{markdown.code(file.join.main_column)}; {value(matched, '.1%')} of rows find a match."
        )
    yield say(*findings, "Each key is unique in its look-up, so no row was repeated or lost.")


def _lookup(file: FileProfile, table: Table) -> dict[str, object]:
    assert file.join
    return {
        "code": Source(file.load_code.strip()),
        "variable": Source(file.variable),
        "key": file.join.lookup_column,
        "on": file.join.main_column,
        "renamed": {old: new for old, new in table.joined_names[file.path].items() if old != new},
    }


LOAD = Recipe(
    "load",
    "Load the data",
    "Read the files as they were saved, and confirm that every row and column arrived.",
    [_load],
    _load_criteria,
    is_essential=True,
)
JOIN = Recipe(
    "join",
    "Join the look-up tables",
    "A join on a key that repeats would silently multiply rows, so the key is checked.",
    [_join],
    lambda facts: [
        *(f"{file.variable}.index.is_unique" for file in facts.table.having("lookup")),
        f"len(df) == shape_before[0] and df.shape[1] == {len(facts.table.columns)}",
    ],
    is_essential=True,
)
