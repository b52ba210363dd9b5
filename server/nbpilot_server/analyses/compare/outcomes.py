"""What kind of thing an outcome is, and how it becomes a number."""

from dataclasses import dataclass
from typing import Any, Literal

from nbpilot_protocols import markdown, units
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Compare
from nbpilot_server import naming, roles
from nbpilot_server.analyses.compare import labels
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

Scale = Literal["amount", "rate", "ordered", "labels"]

_MOST_LABELS = 50
_EVENTS = frozenset(
    naming.stems(
        "success converted admitted accepted approved pass passed won win positive present cured "
        "improved recovered survived clicked purchased churned"
    )
)


@dataclass(frozen=True)
class Outcome:
    column: ColumnProfile
    scale: Scale
    positive: Any = None
    """Of a rate, the value that counts. None if the column counts successes."""
    order: tuple[Any, ...] = ()
    trials: str | None = None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def unit(self) -> str:
        """Of a group's mean, times `factor`."""
        return units.unit_of(self.column) if self.scale == "amount" else "%"

    @property
    def factor(self) -> int:
        return 1 if self.scale == "amount" else 100

    @property
    def subject(self) -> str:
        """What is compared, in markdown."""
        name = markdown.code(self.name)
        if self.trials:
            return f"the rate of {name} out of {markdown.code(self.trials)}"
        if self.scale != "rate":
            return f"the mean of {name}" if self.scale == "amount" else name
        if roles.truth(self.positive):
            return f"the rate of {name}"
        return f"the share with {name} = {markdown.code(self.positive)}"

    def source(self, frame: str, column: ColumnProfile | None = None) -> Source:
        """As numbers, unless it is labels. `column` stands in for its own."""
        column = column or self.column
        values = Source(f"{frame}[{literal(column.name)}]")
        if self.trials:
            return Source(f"{values} / {frame}[{literal(self.trials)}]")
        if self.scale == "ordered":
            known = {label: labels.find(label, self.order) for label in labels.remaining(column)}
            steps = {n: self.order.index(own) + 1 for n, own in known.items() if own is not None}
            return Source(
                f"{values}.map({literal(dict(sorted(steps.items(), key=lambda s: s[1])))})"
            )
        if self.scale == "rate" and not (self.positive == 1 and _is_zero_or_one(column)):
            positive = labels.find(self.positive, labels.remaining(column))
            counted = f"{values}.eq({literal(self.positive if positive is None else positive)})"
            return Source(
                f"{counted}.astype(float)" + f".where({values}.notna())" * bool(column.missing)
            )
        return values


def outcomes_of(spec: Compare, table: Table) -> list[Outcome]:
    """The spec's `positive_class` and `order` are for its first, and for any that they fit."""
    return [_outcome(table.columns[n], spec, table) for n in [spec.outcome, *spec.more_outcomes]]


def _outcome(column: ColumnProfile, spec: Compare, table: Table) -> Outcome:
    name, is_first = column.name, column.name == spec.outcome
    both = [column, table.columns[spec.against]] if spec.against else [column]
    _require_comparable(both)
    if spec.trials:
        return Outcome(column, "rate", trials=spec.trials)
    known = labels.remaining(column, spec.where)
    known += [n for n in labels.remaining(both[-1], spec.where) if labels.find(n, known) is None]
    is_listed = all(each.distinct <= _MOST_LABELS for each in both)
    answers = [label for label in known if not labels.is_no_answer(label)]
    if spec.positive_class is not None:
        positive = labels.find(spec.positive_class, known)
        if is_first and positive is None and is_listed:
            raise Unanswerable(
                f"No row has {spec.positive_class!r} in {name!r}. It holds {_listed(known)}."
            )
        if is_first or (positive is not None and len(known) == 2):
            return Outcome(column, "rate", spec.positive_class if positive is None else positive)
    if spec.order:
        strays = [label for label in answers if labels.find(label, spec.order) is None]
        if not strays and is_listed:
            return Outcome(column, "ordered", order=tuple(spec.order))
        if is_first:
            raise Unanswerable(
                f"`order` lacks {_listed(strays) or 'some values'} of {name!r}. Add them, or leave "
                "those rows out with `where`."
            )
    if holds_numbers(column):
        is_coded = is_listed and len(known) == 2 and column.whole and max(known) - min(known) == 1
        return Outcome(column, "rate", int(max(known))) if is_coded else Outcome(column, "amount")
    if not is_listed:
        raise Unanswerable(
            f"{name!r} holds {column.distinct:,} different labels, and at most {_MOST_LABELS} can "
            "be compared. To compare how often one occurs, give it as the `positive_class`."
        )
    if len(known) <= 2:
        return Outcome(column, "rate", _event(known))
    if len(answers) > 2 and (order := labels.in_order(answers)):
        return Outcome(column, "ordered", order=tuple(order))
    return Outcome(column, "labels")


def _require_comparable(columns: list[ColumnProfile]) -> None:
    for column in columns:
        is_key = column.kind == "identifier" and naming.is_named_as_id(column.name)
        is_key = is_key or naming.is_bare_id(column.name)
        if column.kind == "datetime" or is_key:
            raise Unanswerable(
                f"{column.name!r} holds {'identifiers' if is_key else 'dates'}. An outcome must be "
                "an amount, a yes or no, or one of a few answers."
            )
        if not column.distinct:
            raise Unanswerable(f"{column.name!r} is empty, so there is nothing to compare.")
    if len(columns) == 1 and columns[0].distinct == 1:
        raise Unanswerable(
            f"{columns[0].name!r} is constant: it has one value, so there is nothing to compare."
        )
    if len({holds_numbers(column) for column in columns}) > 1:
        names = " and ".join(repr(column.name) for column in columns)
        raise Unanswerable(f"Of {names}, one holds numbers and the other does not.")


def _event(known: list[Any]) -> Any:
    """Of two labels, the one that reads as something happening, or else the rarer."""
    if not known:
        raise Unanswerable("`where` rules out every value of the outcome.")
    for label, other in zip(known, known[::-1], strict=True):
        if roles.truth(label) or roles.truth(other) is False or labels.negates(other, label):
            return label
    named = [label for label in known if " ".join(naming.stems(str(label))) in _EVENTS]
    return (named or (labels.in_order(known) or known))[-1]


def _is_zero_or_one(column: ColumnProfile) -> bool:
    return set(labels.remaining(column)) <= {0, 1}


def _listed(known: list[Any]) -> str:
    return ", ".join(map(repr, known[:8])) + ", ..." * (len(known) > 8)
