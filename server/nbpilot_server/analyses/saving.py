"""Writes an analysis's tables to `results/`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, may_hold_formula
from nbpilot_server.analyses.step import Step, cell, check, say
from nbpilot_server.analyses.wording import listing


class Save(Step):
    """`tables` has each table's expression by its name. Indexes are not written.

    `columns` are those of the data whose names or labels may stand in the tables.
    """

    id = "save"
    title = "Save the tables"
    why = "A notebook shows the start of a long result, and a spreadsheet needs all of it."
    is_essential = True
    part = "notebook"

    def __init__(
        self, facts: Facts[Any], tables: Mapping[str, str], columns: Iterable[str]
    ) -> None:
        super().__init__(facts)
        self.tables = {f"{name}{facts.place.suffix}": table for name, table in tables.items()}
        self.paths = {name: f"results/{name}.csv" for name in self.tables}
        self.columns = list(columns)

    def work(self) -> Iterator[Action]:
        is_risky = any(may_hold_formula(self.facts.loaded.columns[name]) for name in self.columns)
        calls = [
            f"save({self.tables[name]}, {literal(path)})"
            if is_risky
            else f"{self.tables[name]}.to_csv({literal(path)}, index=False)"
            for name, path in self.paths.items()
        ]
        yield from cell(
            "save", is_risky and "guarded", formula=FORMULA, calls=Source("\n".join(calls))
        )
        yield say(f"Saved in full: {listing(map(markdown.code, self.paths.values()))}.")

    def acceptance(self) -> list[str]:
        return [
            check(
                f"len(pd.read_csv({literal(path)}, usecols=[0], dtype=str, skip_blank_lines=False))"
                f" == len({self.tables[name]})",
                f"Read back, {markdown.code(path)} has as many rows as the table that was saved.",
            )
            for name, path in self.paths.items()
        ]
