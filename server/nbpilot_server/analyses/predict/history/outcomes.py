"""Finds in the tables what words such as "churn", "stop ordering" or "buy again" speak of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols.specs import Condition, Predict
from nbpilot_server import naming, roles
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.predict.history import meanings
from nbpilot_server.analyses.predict.history.raw import Raw, holding, qualified
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import labels

_KINDRED = [
    meanings.LEAVING,
    meanings.BUYING,
    stem_set("login log logon signin session"),
    stem_set("ticket support complain complaint"),
    stem_set("donate donation give gift"),
    stem_set("use usage"),
    stem_set("pay payment"),
    stem_set("fail failure break breakdown"),
]
_FEW_LABELS = 30


@dataclass(frozen=True)
class Happening:
    raw: Raw
    date: str
    counting: tuple[Condition, ...] = ()

    def fields(self, tables: Sequence[Raw]) -> dict[str, Any]:
        return {"target": qualified(self.raw, self.date, tables), "counting": list(self.counting)}

    @property
    def words(self) -> str:
        return self.raw.name + "".join(f" with {c.column} {c.value}" for c in self.counting)


def activities(tables: Sequence[Raw]) -> list[Happening]:
    """Each table with many dated rows for one entity, by the date that is most plainly its own."""
    found = []
    for raw in tables:
        dates = [name for name in raw.dates if not meanings.is_not_the_rows_own(name)] or raw.dates
        dates = [name for name in dates if meanings.is_opening(name, raw.name)] or dates
        if dates and is_activity(raw, tables):
            found.append(Happening(raw, min(dates, key=lambda name: raw.columns[name].missing)))
    return found


def undated(tables: Sequence[Raw]) -> list[Raw]:
    """Those that would be activities, if they had a date."""
    return [raw for raw in tables if not raw.dates and is_activity(raw, tables)]


def is_activity(raw: Raw, tables: Sequence[Raw]) -> bool:
    people = [name for name in raw.columns if meanings.names_people(name)]
    if any(raw.is_unique(name) for name in people if naming.is_label(raw.columns[name])):
        return False
    keys = [to.column for other in tables if (to := raw.reference_to(other))]
    keys += [name for name in raw.columns if naming.is_named_as_id(name)]
    keys += transactions.customers(raw.table)
    is_a_list = meanings.names_people(raw.name) and not transactions.customers(raw.table)
    return not is_a_list and any(not raw.is_unique(name) for name in keys)


def named_by(said: frozenset[str], tables: Sequence[Raw]) -> list[Happening]:
    """The best fits: by the words themselves, or else by their kin."""
    kin = said.union(*(group for group in _KINDRED if said & group))
    named = list(_names(tables))
    if said <= meanings.LEAVING:  # a cancelled order is not a customer who leaves
        named = [(name, each) for name, each in named if not _is_of_an_order(each, tables)]
    fits = [
        ((said == name, said <= name, name <= kin), each)
        for name, each in named
        if all(word in name or _has_kin(word, name) for word in said)
    ]
    if fits:
        best = max(fit for fit, _ in fits)
        return list({repr(each.fields(tables)): each for fit, each in fits if fit == best}.values())
    own = [Happening(raw, n) for raw in tables if not is_activity(raw, tables) for n in raw.dates]
    is_leaving = said <= meanings.LEAVING | meanings.CLOSING
    return [each for each in own if is_leaving and meanings.is_closing(each.date)]


def flags_named(said: frozenset[str], tables: Sequence[Raw]) -> list[str]:
    """Undated columns that may say it, as `churned` does."""
    kin = said.union(*(group for group in _KINDRED if said & group))
    return [
        qualified(raw, name, tables)
        for raw in tables
        for name, column in raw.columns.items()
        if column.distinct == 2 and name not in raw.dates and stem_set(name) & kin
    ]


def ways_to_tell(spec: Predict, tables: Sequence[Raw]) -> dict[str, dict[str, Any]]:
    """For a target that is no column of dates: each thing that it may mean, with its fields."""
    said, ways = stem_set(spec.target), dict[str, dict[str, Any]]()
    is_leaving = bool(said & meanings.LEAVING)
    if not (is_leaving or spec.outcome or holding(spec.target, tables)):
        return {}
    named, everything = named_by(said, tables), activities(tables)
    for each in named or everything * (not is_leaving and bool(spec.outcome)):
        outcome = "first" if is_leaving else spec.outcome
        name = each.words if each.counting or each in everything else each.date
        ways[name] = each.fields(tables) | {"outcome": outcome}
    for flag in flags_named(said, tables) * bool(spec.as_of):
        ways[f"{flag}, as it stands"] = {"target": flag, "within_days": None, "outcome": None}
    for each in everything * is_leaving:
        ways[f"No more {each.words}"] = each.fields(tables) | {"outcome": "none"}
    return ways


def _names(tables: Sequence[Raw]) -> Iterator[tuple[frozenset[str], Happening]]:
    active = {each.raw: each for each in activities(tables)}
    for raw in tables:
        for date in raw.dates:
            if not meanings.is_overwritten(date) and not meanings.is_planned(date):
                yield stem_set(date) - meanings.OF_DATES, Happening(raw, date)
                if raw in active and date != active[raw].date:
                    yield stem_set(f"{date} {raw.name}") - meanings.OF_DATES, Happening(raw, date)
        if raw not in active:
            yield from (
                (stem_set(raw.name), Happening(raw, d))
                for d in raw.dates
                if not raw.dates[1:] and meanings.is_leaving(raw.name)
            )
            continue
        whole = active[raw]
        yield stem_set(raw.name), whole
        for name, column in raw.columns.items():
            yes = roles.yes_value(column)
            named = [(name, yes)] if yes is not None else []
            if column.dtype == "str" and column.distinct <= _FEW_LABELS and yes is None:
                named = [(label, label) for label in labels(column)]
            for words, value in named:
                some = Happening(raw, whole.date, (Condition(column=name, value=value),))
                yield stem_set(words) - stem_set("is has"), some
                yield stem_set(f"{words} {raw.name}") - stem_set("is has"), some


def _has_kin(word: str, name: frozenset[str]) -> bool:
    return any(word in group and name & group for group in _KINDRED)


def _is_of_an_order(happening: Happening, tables: Sequence[Raw]) -> bool:
    raw = happening.raw
    own = " ".join([happening.date, *(f"{c.column} {c.value}" for c in happening.counting)])
    is_sale = stem_set(" ".join([raw.name, *raw.dates])) & meanings.BUYING
    return is_activity(raw, tables) and bool(is_sale) and not stem_set(own) & stem_set("churn")
