"""What a spec asks of the few columns that it names, going by what they hold."""

from dataclasses import dataclass
from typing import Literal

from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server import roles
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

MOST_LEVELS = 50

Form = Literal[
    "distribution", "counts", "span", "gaps", "outliers", "groups", "crosstab", "relation", "trend"
]


@dataclass(frozen=True)
class Question:
    form: Form
    subject: str
    by: str = ""
    clock: str = ""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.subject, self.by, self.clock)))


def questions(spec: Explore, table: Table) -> list[Question]:
    """None for an open exploration. Raises `Unanswerable` if the columns do not suit."""
    if spec.focus:
        return []
    match spec.columns:
        case [name]:
            topics = [topic for topic in spec.topics or ["distribution"] if topic != "relation"]
            return list(dict.fromkeys(_of_one(name, topic, table) for topic in topics))
        case [first, second] if not spec.topics:
            return _of_two(first, second, table)
        case [_, _, _] if spec.topics in ([], ["trend"]):
            return _of_three(spec.columns, table)
    return []


def require_comparable(name: str, table: Table) -> None:
    if (kind := table.columns[name].kind) in ("identifier", "text"):
        holds = "only labels the rows" if kind == "identifier" else "is free text"
        raise Unanswerable(f"{name!r} {holds}, so it cannot be set against another column.")


def _of_one(name: str, topic: Topic | str, table: Table) -> Question:
    column = table.columns[name]
    if topic == "missing":
        return Question("gaps", name)
    if topic == "segments":
        raise Unanswerable(f"Segments take at least two numbers, and only {name!r} was named.")
    if topic == "outliers":
        if column.kind != "number":
            raise Unanswerable(
                f"Outliers are sought in amounts, which {name!r} does not hold. To see its rare "
                f'values, ask for the "distribution of {name}".'
            )
        return Question("outliers", name)
    if topic == "trend":
        if _is_time(name, table):
            raise Unanswerable(f"{name!r} tells the time. Name a column to follow over it.")
        if not (clocks := roles.clocks(table)):
            raise Unanswerable("No column holds dates or years, so there is no time to follow.")
        return _of_two(name, clocks[0], table)[0]
    if column.kind == "datetime":
        return Question("span", name)
    return Question("distribution" if roles.is_amount(column) else "counts", name)


def _of_two(first: str, second: str, table: Table) -> list[Question]:
    def rank(name: str) -> int:
        """The lower of two is the one to measure."""
        column = table.columns[name]
        if _is_time(name, table):
            return 3 if column.kind == "datetime" else 2
        is_scale = roles.is_amount(column) and not roles.is_level(column, table.rows)
        is_yes_no = roles.yes_value(column) is not None
        return 0 if is_scale or is_yes_no or (name == first and roles.is_amount(column)) else 1

    for name in (first, second):
        require_comparable(name, table)
    first, second = sorted((first, second), key=rank)
    subject, other = table.columns[first], table.columns[second]
    if subject.kind == "datetime":
        raise Unanswerable(f"{first!r} and {second!r} both hold dates, so there is no amount.")
    if _is_time(second, table):
        return [Question("trend", first, clock=second)]
    if roles.is_amount(subject) and roles.is_amount(other):
        # A few numbers may be a scale or the codes of groups, so both readings are given.
        is_coded = roles.is_level(other, table.rows)
        return [
            Question("relation", first, second),
            *[Question("groups", first, second)] * is_coded,
        ]
    if roles.is_amount(subject) or roles.yes_value(subject) is not None:
        return [Question("groups", first, second)]
    for column in (subject, other):
        if column.distinct > MOST_LEVELS:
            raise Unanswerable(
                f"{column.name!r} has {column.distinct:,} different values, too many to cross "
                f"with another category: the most is {MOST_LEVELS}."
            )
    return [Question("crosstab", first, second)]


def _of_three(names: list[str], table: Table) -> list[Question]:
    clocks = [name for name in names if _is_time(name, table)]
    others = [table.columns[name] for name in names if name not in clocks]
    if len(clocks) != 1 or any(column.kind in ("identifier", "text") for column in others):
        return []
    subject, by = sorted(others, key=lambda c: (not roles.is_amount(c), roles.yes_value(c) is None))
    if roles.is_amount(by) or not (
        roles.is_amount(subject) or roles.yes_value(subject) is not None
    ):
        return []
    return [Question("trend", subject.name, by.name, clocks[0])]


def _is_time(name: str, table: Table) -> bool:
    return table.columns[name].kind == "datetime" or name in roles.clocks(table)
