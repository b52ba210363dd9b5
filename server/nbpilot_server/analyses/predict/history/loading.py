"""The step that reads each raw table whole, and joins none."""

from collections.abc import Iterator
from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.profile import FileProfile
from nbpilot_server.analyses import loading
from nbpilot_server.analyses.predict.history import code
from nbpilot_server.analyses.predict.history.history import History
from nbpilot_server.analyses.predict.history.layout import Linked
from nbpilot_server.analyses.predict.history.raw import Raw, together
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import count, listing, names
from nbpilot_server.errors import Unanswerable


class HistoryStep(Step):
    is_essential = True

    @cached_property
    def history(self) -> History:
        return History(self.facts)


class Tables(HistoryStep):
    id = "load"
    title = "Load the tables"
    why = "Read every row of each table, and see that their keys match."
    keeps = ("unknown", "repeated")
    part = "data"

    def work(self) -> Iterator[Action]:
        layout = self.history.layout
        files = [file for raw in layout.tables for file in raw.files]
        yield from loading.setup(self.facts, together(self.facts.loaded))
        yield from cell(
            "predict/history/tables",
            readings=Source("\n\n".join(map(_reading, files))),
            tables={raw.name: _stacked(raw) for raw in layout.tables},
        )
        if first := layout.entities or (self._others and layout.labelled):
            own = code.by_key(first, [])
            yield from cell(
                "predict/history/keys",
                known=code.keys(first),
                keys={each.name: code.keys(each) for each in self._others},
                repeated=Source(f"{own}.index.duplicated().sum()" if layout.entities else "0"),
            )
        sizes = (
            f"{markdown.code(raw.name)} ({value(f'len({code.table(raw)})')} rows)"
            for raw in layout.tables
        )
        yield say(f"The data is {listing(sizes)}.", *map(self._role, layout.linked))
        yield from loading.noted(layout.notes)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        shapes = {raw.name: raw.rows for raw in self.history.layout.tables}
        expression = f"{{name: len(table) for name, table in tables.items()}} == {literal(shapes)}"
        return [check(expression, "Each table was loaded with all of its rows.")]

    @property
    def _others(self) -> list[Linked]:
        layout = self.history.layout
        return [each for each in layout.histories if layout.entities or each is not layout.labelled]

    def _role(self, table: Linked) -> str:
        name, key = markdown.code(table.name), markdown.code(table.key)
        taken = "".join(
            f", and takes {names(each.columns, 4)} from {markdown.code(each.source.name)}"
            for each in table.borrowed
            if each.columns
        )
        if table is self.history.layout.entities:
            return f"{name} has a row for each {key}{taken}."
        dated = f", dated by {markdown.code(table.dated_by)}" * bool(table.dated_by)
        return f"{name} has any number of rows for each {key}{dated}{taken}."

    def _conclude(self) -> Iterator[Action]:
        layout = self.history.layout
        first = layout.entities or layout.labelled
        if repeated := self.facts.kept.get("repeated"):
            raise Unanswerable(
                f"{first.name} should have one row for each {first.key!r}, but has "
                f"{count(repeated, 'further row')} with the same key and other values. Keep one "
                "row for each, since a join would count their histories twice."
            )
        for table in self._others:
            unknown = self.facts["unknown"][table.name]
            if unknown == table.raw.rows:
                raise Unanswerable(
                    f"The keys do not match: no {table.key!r} of {table.name} is among the "
                    f"{first.key!r} of {first.name}."
                )
            if unknown and layout.entities:
                yield from warn(
                    f"Rows of {markdown.code(table.name)} that belong to nobody in "
                    f"{markdown.code(first.name)} are not used: {unknown:,} of {table.raw.rows:,}."
                )
        for table in layout.linked:
            if table.dated_by and (
                gaps := table.owner(table.dated_by).columns[table.dated_by].missing
            ):
                yield from warn(
                    f"{markdown.code(table.dated_by)} is missing in {count(gaps, 'row')} of "
                    f"{markdown.code(table.name)}, which cannot be placed in time and are not used."
                )
        if unused := [raw.name for raw in layout.everything if raw not in layout.tables]:
            yield say(f"As asked, nothing is taken from {names(unused)}.")


def _reading(file: FileProfile) -> str:
    if not file.sample:
        return file.load_code.strip()
    whole = f"{file.variable} = pd.concat({file.sample.chunks}, ignore_index=True)"
    return f"{file.sample.chunks_code or file.load_code}\n\n\n{whole}"


def _stacked(raw: Raw) -> Source:
    variables = [Source(file.variable) for file in raw.files]
    return (
        Source(f"pd.concat({literal(variables)}, ignore_index=True)")
        if variables[1:]
        else variables[0]
    )
