"""How the raw tables hang together around one entity, and what dates their rows.

One table may list the entities. Each of the others is either summed up, if it names an entity or
a row that does, or looked up, if one of these names its rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import Reference
from nbpilot_protocols.specs import Condition, Predict
from nbpilot_server import naming
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.asking import one_of
from nbpilot_server.analyses.predict.history import meanings
from nbpilot_server.analyses.predict.history.raw import Raw, holding, tables_of
from nbpilot_server.language.words import stem_set, words
from nbpilot_server.table import Table

LEAST_MATCH = 0.5


@dataclass(frozen=True)
class Borrowed:
    """Columns that a table takes from another, which has one row for each `key`."""

    source: Raw
    on: str
    key: str
    columns: Sequence[str]


@dataclass(frozen=True, eq=False)
class Linked:
    """A table whose rows belong to the entities. It may borrow its key and its date."""

    raw: Raw
    key: str
    dated_by: str | None
    borrowed: list[Borrowed] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.raw.name

    def owner(self, column: str) -> Raw:
        return next((each.source for each in self.borrowed if column in each.columns), self.raw)


class Layout:
    """Of a spec whose `target` and `entity` are settled. Raises `Undecided` for an unclear date."""

    def __init__(self, spec: Predict, table: Table) -> None:
        assert spec.entity
        self.spec, self.key, self.everything = spec, spec.entity, tables_of(table)
        self.holder, self.target = holding(spec.target, self.everything)[0]
        self.used = [
            raw for raw in self.everything if raw is self.holder or raw.name not in spec.exclude
        ]

    @property
    def is_dated(self) -> bool:
        return self.is_cut or self.spec.all_history

    @property
    def is_cut(self) -> bool:
        """Whether there is a day after which nothing may be known."""
        return bool(self.spec.as_of or self.spec.within_days)

    @cached_property
    def keys(self) -> dict[Raw, str]:
        """For each table that has it, its name for the entity's key."""
        found = dict(holding(self.key, self.used))
        if naming.is_bare_id(self.key):  # every table may have one of its own
            own = {raw: name for raw, name in found.items() if not raw.is_unique(name)}
            referred = [raw for raw in found if any(self._refers(o, raw) for o in self.used)]
            first = self.holder if self.holder in referred else next(iter(referred), None)
            found = own | {raw: found[raw] for raw in [first or self.holder] if raw in found}
        for _ in range(2):
            for raw, other, reference in self._references:
                if found.get(raw) == reference.column and not self._is_own_id(raw, reference):
                    found.setdefault(other, reference.key)
                elif found.get(other) == reference.key and not self._is_own_id(raw, reference):
                    found.setdefault(raw, reference.column)
        for raw in self.used:
            alike = [name for name in raw.columns if _letters(name) == _letters(self.key)]
            people = transactions.customers(raw.table) * meanings.names_people(self.key)
            if len(named := alike * (not naming.is_bare_id(self.key)) or people) == 1:
                found.setdefault(raw, named[0])
        return {raw: found[raw] for raw in self.used if raw in found}

    @cached_property
    def entities(self) -> Linked | None:
        """The table with a row for each, which a list of cancellations is not."""
        most = max(raw.columns[key].distinct for raw, key in self.keys.items())
        lists = [
            raw
            for raw, key in self.keys.items()
            if raw.is_unique(key)
            and not (raw.dates and all(self._all_have_left(raw, name) for name in raw.dates))
            and (raw.columns[key].distinct > most / 2 or meanings.names_people(raw.name))
        ]
        if not self.spec.within_days:
            lists = [self.holder]
        if not lists:
            return None
        raw = max(lists, key=lambda r: (meanings.names_people(r.name), r.rows, bool(r.dates)))
        more = [
            _borrowed(raw, other, self.keys[raw], key)
            for other, key in self.keys.items()
            if other is not raw and not other.dates and other.columns[key].distinct == other.rows
        ]
        return Linked(raw, self.keys[raw], self._joined_on(raw), more + self._lookups(raw))

    @cached_property
    def histories(self) -> list[Linked]:
        own = self.entities
        taken = [own.raw, *(each.source for each in own.borrowed)] if own else []
        found = [
            Linked(raw, key, self._dated_by(raw), self._lookups(raw))
            for raw, key in self.keys.items()
            if raw not in taken
        ]
        for parent in list(found):  # such as the lines of an order
            for raw in self.used:
                is_free = raw not in self.keys and all(raw is not each.raw for each in found)
                if is_free and (to := self._refers(raw, parent.raw)):
                    date = self._dated_by(raw)
                    columns = [parent.key, *filter(None, [None if date else parent.dated_by])]
                    borrowed = [Borrowed(parent.raw, to.column, to.key, columns)]
                    borrowed += self._lookups(raw)
                    found.append(Linked(raw, parent.key, date or parent.dated_by, borrowed))
        return found

    @property
    def linked(self) -> list[Linked]:
        return [*filter(None, [self.entities]), *self.histories]

    @property
    def tables(self) -> list[Raw]:
        """All that are read."""
        sources = (each.source for table in self.linked for each in table.borrowed)
        return list(dict.fromkeys([*(table.raw for table in self.linked), *sources]))

    @property
    def notes(self) -> list[str]:
        """What was noted while they were read."""
        return [note for raw in self.tables for file in raw.files for note in file.own_warnings]

    @property
    def labelled(self) -> Linked:
        """The target's table."""
        return next(table for table in self.linked if table.raw is self.holder)

    @property
    def left_on(self) -> tuple[Linked, str] | None:
        return self.find(self.spec.left_on) if self.spec.left_on else None

    @property
    def endings(self) -> list[tuple[Linked, str]]:
        """The columns that are the outcome itself, or say that one has left. They are no inputs."""
        is_once = self.spec.outcome in (None, "first") and not self.spec.counting
        return [(self.labelled, self.target)] * is_once + [*filter(None, [self.left_on])]

    def find(self, name: str) -> tuple[Linked, str] | None:
        """Where the column is: in the entities' table, if several have it."""
        held = holding(name, self.used)
        found = ((t, column) for t in self.linked for raw, column in held if t.owner(column) is raw)
        return next(found, None)

    def is_column(self, name: str) -> bool:
        return bool(holding(name, self.everything))

    def conditions_on(self, table: Linked, conditions: Sequence[Condition]) -> list[Condition]:
        places = ((each, self.find(each.column)) for each in conditions)
        return [each.replace(column=at[1]) for each, at in places if at and at[0] is table]

    @property
    def plural(self) -> str:
        """In markdown."""
        own = self.entities
        if own and own.name.endswith("s") and own.name.isalpha():
            return markdown.text(own.name)
        return transactions.plural(self.key)

    @cached_property
    def _references(self) -> list[tuple[Raw, Raw, Reference]]:
        pairs = ((raw, other) for raw in self.used for other in self.used if other is not raw)
        return [(raw, other, to) for raw, other in pairs if (to := raw.reference_to(other))]

    def _refers(self, raw: Raw, other: Raw) -> Reference | None:
        to = raw.reference_to(other)
        return to if to and to.matched >= LEAST_MATCH and not self._is_own_id(raw, to) else None

    @staticmethod
    def _is_own_id(raw: Raw, to: Reference) -> bool:
        column = raw.columns[to.column]
        is_serial = naming.is_bare_id(to.column) and column.whole and raw.is_unique(to.column)
        return bool(is_serial) and min(to.matched, to.covered) < 1

    def _lookups(self, raw: Raw) -> list[Borrowed]:
        others = (o for o in self.used if o is not raw and o not in self.keys)
        return [
            _borrowed(raw, other, to.column, to.key)
            for other in others
            if (to := self._refers(raw, other)) and other.columns[to.key].distinct == other.rows
        ]

    def _all_have_left(self, raw: Raw, name: str) -> bool:
        is_leaving = meanings.is_leaving(f"{raw.name} {name}")
        is_target = raw is self.holder and name == self.target
        return (is_leaving or is_target) and not raw.columns[name].missing

    def _given_date(self, raw: Raw) -> str | None:
        named = (each for name in self.spec.dated_by for each in holding(name, self.used))
        return next((column for holder, column in named if holder is raw), None)

    def _joined_on(self, raw: Raw) -> str | None:
        if not self.is_cut:
            return None
        dates = [name for name in raw.dates if raw is not self.holder or name != self.target]
        begun = [name for name in dates if meanings.is_beginning(name)]
        plain = [name for name in dates if not stem_set(name) - meanings.OF_DATES]
        question = f"From which date is a row of {raw.name} at risk?"
        return self._given_date(raw) or self._one(raw, _fullest(raw, begun or plain), question)

    def _dated_by(self, raw: Raw) -> str | None:
        if not self.is_dated:
            return None
        dates = [name for name in raw.dates if not naming.is_birth_date(name)]
        dates = [name for name in dates if not meanings.is_not_the_rows_own(name)] or dates
        dates = _fullest(raw, dates)
        dates = [name for name in dates if meanings.is_opening(name, raw.name)] or dates
        dates = [name for name in dates if not raw.columns[name].missing] or dates
        question = f"Which date says when a row of {raw.name} came to exist?"
        return self._given_date(raw) or self._one(raw, dates, question)

    def _one(self, raw: Raw, dates: list[str], question: str) -> str | None:
        if len(dates) > 1:
            given = self.spec.dated_by
            raise one_of(question, {n: {"dated_by": [*given, f"{raw.name}.{n}"]} for n in dates})
        return next(iter(dates), None)


def _fullest(raw: Raw, dates: list[str]) -> list[str]:
    """Nearly every row has the date that it began on."""
    fewest = min((raw.columns[name].missing for name in dates), default=0)
    return [name for name in dates if raw.columns[name].missing <= fewest + raw.rows / 20]


def _borrowed(raw: Raw, source: Raw, on: str, key: str) -> Borrowed:
    columns = [n for n in source.columns if n not in (key, *raw.columns, *source.dates)]
    return Borrowed(source, on, key, columns)


def _letters(name: str) -> str:
    return "".join(word.text for word in words(name)).casefold()
