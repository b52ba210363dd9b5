"""The first step of every section: the rows that its spec speaks of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Condition
from nbpilot_server.analyses import codes, conditions, omissions
from nbpilot_server.analyses.companions import Accompanied
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import Need, may_miss
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


class Selection(Step):
    """Leaves the rows in `variable`, and never changes `df`, which other sections start from.

    Where `df` is only a sample, an analysis that names the `columns` it needs gets all rows.
    `spellings` has, by column, the labels to replace before `where` is applied. The rows that
    lack what the figures have `needs` of, or what `where` tests, are counted in `omitted`.
    """

    id = "select"
    title = "Select the rows"
    why = "An answer holds only for the rows that it was computed on."
    is_essential = True
    part = "data"

    def __init__(
        self,
        facts: Facts[Any],
        columns: Sequence[str] = (),
        may_be_empty: bool = False,
        spellings: Mapping[str, dict[str, str]] | None = None,
        needs: Sequence[Need] = (),
    ) -> None:
        super().__init__(facts)
        self.where, self.columns, self.may_be_empty = facts.spec.where, columns, may_be_empty
        used = [facts.loaded.columns[n] for n in (*columns, *(each.column for each in self.where))]
        self.used = list(dict.fromkeys(n for each in used for n in (each.name, *each.companions)))
        self.as_text = {
            each.name: each.written.name
            for each in (used if columns else facts.loaded.columns.values())
            if each.written and each.dtype == "str"
        }
        self.spellings = {n: usual for n, usual in (spellings or {}).items() if n in self.used}
        self.reads_whole = bool(columns and facts.loaded.main.sample)
        self.coded = [facts.loaded.columns[name] for name in facts.spec.use_codes]
        self._loaded = "scored" if self.coded else "df"
        loaded = "labelled" if self.as_text else self._loaded
        self.source = Source("whole" if self.reads_whole else loaded)
        self.selects = bool(self.where or self.spellings) or self.source != "df"
        self.variable = Source("selected" if self.selects else "df")
        self.needs = [need for each in needs if (need := self._in_doubt(each)).columns]

    @property
    def keeps(self) -> Sequence[str]:  # type: ignore[override]
        """Only what it makes, as the kernel may still hold an earlier section's."""
        return ["selection", "remaining"] * self.selects + ["omitted"] * bool(self._counts)

    def is_needed(self) -> bool:
        return bool(self.keeps)

    @property
    def loss(self) -> str:
        """How most rows are lost, if they are and the user has not allowed for that."""
        if self.facts.spec.allow_gaps or "omitted" not in self.keeps:
            return ""
        return omissions.most_are_lost(self.facts.kept.get("omitted", {}), self.needs)

    def work(self) -> Iterator[Action]:
        if self.selects:
            yield from self._select()
        if self._counts:
            calls = {key: self._call(*each) for key, each in self._counts.items()}
            columns = (
                self._table.columns[n] for _, need in self._counts.values() for n in need.columns
            )
            written = {
                each.name: each.written.name for each in columns if each.written and each.words
            }
            yield from cell("omitted", written and "words", written=written, omitted=calls)

    def _select(self) -> Iterator[Action]:
        table = self.facts.loaded
        files = [table.main, *table.having("part")]
        chunk = "add_lookups(chunk)" if table.having("lookup") else "chunk"
        if self.coded:
            yield from cell("codes", codes={column.name: column.codes for column in self.coded})
        if self.source == "labelled":
            yield from cell("labelled", labelled=self._labelled(self._loaded))
        yield from cell(
            "select",
            self.reads_whole and "whole",
            self.spellings and "respelt",
            needed=self.used,
            spellings=self.spellings,
            files=[Source(file.sample.chunks) for file in files if file.sample],
            chunk=self._labelled(chunk),
            source=self.source,
            selected=self._selected,
        )

    def _labelled(self, rows: str) -> Source:
        texts = {name: Source(f"{rows}[{literal(text)}]") for name, text in self.as_text.items()}
        return Source(rows + f".assign(**{literal(texts)})" * bool(texts))

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        whole = f"The analysis starts from {count(self._table.rows, 'row')}, as many as were read."
        criteria = [check(f"len({self.source}) == {self._table.rows}", whole)]
        if self.selects:
            which = f"those where {conditions.describe(self.where)}" if self.where else "all rows"
            same = f"The rows that were selected are {which}, and no others."
            criteria.append(check(f"selected.equals({self._selected})", same))
        for key, (rows, need) in self._counts.items():
            how = ', how="all"' * need.one_will_do
            complete = f"len({rows}.dropna(subset={literal(list(need.columns))}{how}))"
            which = ("all of " if need.one_will_do else "any of ") * (len(need.columns) > 1)
            criteria.append(
                check(
                    f'omitted[{literal(key)}]["lacking"] == len({rows}) - {complete}',
                    f"A second count of the rows with a gap in {which}{names(need.columns)} "
                    "gives the same number.",
                )
            )
        return criteria

    @cached_property
    def _table(self) -> Table:
        return Accompanied.like(
            Table(self.facts.run.files) if self.reads_whole else self.facts.loaded
        )

    @cached_property
    def _tested(self) -> dict[str, list[Condition]]:
        """By the column whose gaps bear on them."""
        found: dict[str, list[Condition]] = {}
        for each in self.where:
            column = self.facts.loaded.columns[each.column]
            as_words = conditions.subject_of(each, self.facts.loaded) == column.written
            name = column.written.name if column.written and as_words else each.column
            found.setdefault(each.column if each.column in self.as_text else name, []).append(each)
        return found

    @property
    def _selected(self) -> Source:
        return self._passing(self.where)

    def _passing(self, where: Sequence[Condition]) -> Source:
        rows = "respelt" if self.spellings else self.source
        mask = conditions.mask(where, rows, self.facts.loaded)
        return Source(f"{rows}[{mask}]" if where else rows)

    def _in_doubt(self, need: Need) -> Need:
        """With the columns that may have gaps. A filter leaves none in those that it tests."""
        tested = {
            name
            for name, tests in self._tested.items()
            if any(each.op not in ("!=", "not_in") for each in tests)
        }
        named = list(dict.fromkeys(need.columns))
        columns = [name for name in named if name not in tested and may_miss(self._table, name)]
        return replace(need, columns=[] if need.one_will_do and columns != named else columns)

    @cached_property
    def _counts(self) -> dict[str, tuple[Source, Need]]:
        """What `omitted` has: by key, the rows to look among and what they may lack."""
        counts = {need.key: (self.variable, need) for need in self.needs}
        told = {name for need in self.needs if need.fate for name in need.columns}
        fates: dict[str, list[str]] = {}
        for name, tests in self._tested.items():
            fate = omissions.by_filter({each.op for each in tests})
            if fate and name not in told and may_miss(self._table, name):
                fates.setdefault(fate, []).append(name)
        for fate, columns in fates.items():
            own = [each for name in columns for each in self._tested[name]]
            others = self._passing([each for each in self.where if each not in own])
            rows = self.variable if fate == omissions.INCLUDED else others
            counts[fate] = rows, Need(columns, fate)
        return counts

    @staticmethod
    def _call(rows: str, need: Need) -> Source:
        how = ', "all"' * need.one_will_do
        return Source(f"gaps_in({rows}, {literal(list(need.columns))}{how})")

    def _conclude(self) -> Iterator[Action]:
        where = conditions.describe(self.where)
        if self.selects and not self.facts["selection"]["selected"] and not self.may_be_empty:
            sampled = " in the sample" * bool(
                self.facts.loaded.main.sample and not self.reads_whole
            )
            raise Unanswerable(
                f"There is no row{sampled} where {where}, so there is nothing to analyse."
            )
        for column in self.coded:
            yield from warn(codes.meaning(column))
        if self.spellings:
            yield from warn(
                f"Labels of {names(self.spellings)} that differ only in letter case are merged."
            )
        if self.where:
            selected, loaded = (value(f'selection["{key}"]') for key in ("selected", "loaded"))
            yield say(f"In {selected} of the {loaded} rows, {where}. Only those are used below.")
        omitted = self.facts.kept.get("omitted", {})
        if clauses := omissions.clauses(omitted):
            yield say(f"{'; '.join(clauses)}.")
        elif omitted and not any(each["lacking"] for each in omitted.values()):
            yield say("No row is left out for a missing value.", part="notebook")
