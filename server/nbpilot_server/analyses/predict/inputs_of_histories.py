"""A saved model that takes the raw tables and a date, and makes its own rows of them."""

from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_server.analyses.predict.history import History, Needed, code
from nbpilot_server.analyses.predict.inputs import OneTable, moving_among
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.table import holds_numbers


class Histories(OneTable):
    given = "*tables, **named"
    gathering = "table, self.doubts = gathered(*tables, **named)"

    def __init__(self, study: Study, history: History) -> None:
        super().__init__(study)
        self.history = history

    @property
    def group(self) -> None:
        return None

    @cached_property
    def tables(self) -> list[Needed]:
        """The first names the entities."""
        return sorted(self.history.tables, key=lambda each: (not each.is_entities, not each.key))

    @cached_property
    def optional(self) -> list[str]:
        """The dates on which they left, which a list of those who are still there need not have."""
        layout, first = self.history.layout, self.tables[0]
        if not (first.is_entities and self.history.spec.within_days):
            return []
        ends = filter(None, [(layout.labelled, layout.target), layout.left_on])
        return [
            *{name: 0 for table, name in ends if table is layout.entities and name in _dates(first)}
        ]

    def checks(self) -> list[str]:
        history, dated = self.history, self.history.clock and "dated"
        judged = {each.name: (each.key, self._judged(each)) for each in self.tables}
        dates = [name for each in self.tables for name in _dates(each)]
        moving = moving_among([name for _, own in judged.values() for name in own], dates)
        needed = {
            each.name: [name for name in each.columns if at or name not in self.optional]
            for at, each in enumerate(self.tables)
        }
        typing = render(
            "predict/gather_typed",
            self.optional and "optional",
            types={each.name: (_dates(each), _numbers(each)) for each in self.tables},
        )
        events = [each for each in self.tables if each.key and not each.is_entities]
        latest = f"[snapshots[{literal(history.clock)}] == {self._as_of}]" if dated else ""
        return [
            render("predict/usual", moving and "moving", "dates", "grouped", moving=moving),
            f"{render('predict/gather', tables=needed)}\n\n\n{typing}",
            render(
                "predict/gather_figures",
                dated,
                events={each.name: (each.key, each.dated_by) for each in events},
                known=code.everyone(history.layout),
                latest=Source(f"snapshots{latest}[{literal(history.key)}]"),
                as_of=self._as_of,
            ),
            render(
                "predict/gather_histories",
                dated,
                self.optional and "optional",
                self.tables[0].is_entities and "listed",
                own_key=self.tables[0].key,
                judged=judged,
                optional=self.optional,
                first=self.tables[0].name,
                dates=[(t.name, t.dated_by) for t in events if t.dated_by]
                or [(t.name, name) for t in self.tables for name in _dates(t)],
                key=history.key,
            ),
        ]

    def parts(self) -> list[object]:
        return ["several", "history", self.history.clock and "dated"]

    def slots(self) -> dict[str, object]:
        return super().slots() | {
            "inputs": Source(f"TABLES[{literal(self.tables[0].name)}]"),
            "files": {each.name: each.files[0].path for each in self.tables},
            "entity": self.history.key,
            "optional": self.optional,
            "identifiers": [self.history.key],
        }

    def trial(self) -> tuple[str, str]:
        rows = f"snapshots[{literal(self.history.clock)}] == {self._as_of}"
        given = f"**{{name: tables[name] for name in TABLES}}, as_of={self._as_of}"
        return given, f"snapshots[{rows}]" if self.history.clock else "snapshots"

    def usage(self) -> str:
        given = [each.name for each in self.tables] + ['as_of="..."'] * bool(self.history.clock)
        call = markdown.code(f"model.predict_table({', '.join(given)})")
        return f"It holds nobody's rows, and makes its own from the raw tables: {call}."

    @property
    def _as_of(self) -> Source:
        clock = self.history.clock
        return Source(f"snapshots[{literal(clock)}].max()" if clock else "None")

    def _judged(self, table: Needed) -> list[str]:
        own = (table.files[0].column(name) for name in table.columns)
        joins = (each for linked in self.history.layout.linked for each in linked.borrowed)
        left_out = {table.key, *self.optional, *(n for each in joins for n in (each.on, each.key))}
        return [c.name for c in own if c and c.name not in left_out and c.kind != "identifier"]


def _dates(table: Needed) -> list[str]:
    return [
        c.name for c in table.files[0].columns if c.name in table.columns and c.kind == "datetime"
    ]


def _numbers(table: Needed) -> list[str]:
    own = (c for c in table.files[0].columns if c.name in table.columns and c.name != table.key)
    return [column.name for column in own if column.kind == "number" and holds_numbers(column)]
