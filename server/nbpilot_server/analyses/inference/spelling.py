"""Takes labels that differ only in letter case as one, as if the file had been clean."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming, roles
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import SpecT
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.language.names import Names
from nbpilot_server.language.sentence import Sentence
from nbpilot_server.table import Table, labels


def merging(analysis: Analysis[SpecT]) -> Analysis[SpecT]:
    """The analysis, with a `Merged` table for its reader, spec and steps. It must use `Sample`."""

    def resolve(spec: SpecT, table: Table) -> SpecT:
        table = Merged.like(table)
        return analysis.resolve(spec.replace(where=conditions.resolve(spec.where, table)), table)

    def mark(sentence: Sentence) -> bool:
        _respell(sentence)
        return analysis.mark(sentence)

    return replace(
        analysis,
        mark=mark,
        resolve=resolve,
        chapters=lambda facts: analysis.chapters(replace(facts, loaded=Merged.like(facts.loaded))),
    )


class Merged(Table):
    """As it is once `Selection` has applied its `spellings`."""

    @classmethod
    def like(cls, table: Table) -> "Merged":
        return cls(table.files, coded=table.coded)

    @cached_property
    def spellings(self) -> dict[str, dict[str, str]]:
        """By column, the usual spelling of each odd one."""
        return {
            name: usual
            for name, column in Table(self.files, coded=self.coded).columns.items()
            if (usual := roles.spellings(column))
            and not _identifies(column, column.distinct - len(usual))
        }

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        columns = dict(Table(self.files, coded=self.coded).columns)
        columns |= {name: _merged(columns[name], usual) for name, usual in self.spellings.items()}
        return columns | {
            name: columns[name].replace(**seen)
            for name, seen in self.remaining.items()
            if name in columns
        }


def _respell(sentence: Sentence) -> None:
    """A label in two spellings would be read as two groups."""
    if not (table := Merged.like(sentence.table)).spellings:
        return
    sentence.names = Names(table)
    for token in sentence.all("label"):
        held = {
            name: list(dict.fromkeys(table.spellings.get(name, {}).get(v, v) for v in values))
            for name, values in token.value.items()
        }
        sentence.swap(token, replace(token, value=held))


def _identifies(column: ColumnProfile, distinct: int) -> bool:
    """`aB3x` and `Ab3x` may be two users. A `device` with a few values names kinds of them."""
    if naming.is_named_as_id(column.name):
        return distinct >= candidates.FEWEST_UNITS
    is_many = distinct >= candidates.FEWEST_UNNAMED
    return is_many and (column.kind == "identifier" or naming.is_named_as_individual(column.name))


def _merged(column: ColumnProfile, usual: dict[str, str]) -> ColumnProfile:
    counts = Counter[Any]()
    for label, count in column.counts or []:
        counts[usual.get(label, label)] += count
    return column.replace(
        distinct=column.distinct - len(usual),
        counts=counts.most_common() or None,
        labels=tuple(each for each in labels(column) if each not in usual and each not in counts),
        examples=[usual.get(each, each) for each in column.examples],
    )
