"""Tells columns that give the target away from honest strong predictors."""

from dataclasses import dataclass, field
from typing import Any

from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict.splits import Design
from nbpilot_server.naming import is_named_like, stems

_FEWEST_ROWS = 24  # below this, a perfect fit is weak evidence
_FEWEST_EXCEPTIONS = 8  # likewise, for rows outside the commonest class
_EXACT = 0.985
_NEAR_COPY = 0.88  # a label with one row in forty changed


@dataclass
class Verdicts:
    """Plain-text evidence by column."""

    leaks: dict[str, str] = field(default_factory=dict)
    suspects: dict[str, str] = field(default_factory=dict)
    """Kept, though the user should confirm that they are known in time."""


def judge(facts: Facts[Predict], design: Design, rows: int) -> Verdicts:
    """The evidence, less what the user has settled."""
    verdicts = weigh(facts, design, rows)
    for name in [*facts.spec.features, *facts.spec.keep]:
        if name in verdicts.leaks:
            verdicts.suspects[name] = verdicts.leaks.pop(name)
    for name in facts.spec.exclude:
        verdicts.leaks.pop(name, None)
        verdicts.suspects.pop(name, None)
    return verdicts


def weigh(facts: Facts[Predict], design: Design, rows: int) -> Verdicts:
    verdicts, notable = Verdicts(), facts.frame("notable")
    is_odd = _stand_apart(list(facts.series("strongest").values()))
    counts = list(facts.series("class_counts").values())
    exceptions = sum(counts[1:]) if counts else rows
    for name, row in notable.items():
        if name == design.column:
            continue
        evidence = _evidence(facts, design, name, row)
        if evidence and rows >= _FEWEST_ROWS and exceptions >= _FEWEST_EXCEPTIONS:
            verdicts.leaks[name] = evidence
        elif evidence or row["explains target"] > (0.9 if is_odd else 0.97):
            verdicts.suspects[name] = evidence or _explains(row)
    for operation, terms in facts.kept.get("formula", {}).items():
        evidence = f"the target is an exact {operation} of {', '.join(terms)}"
        # Of area and price_per_area, only the one derived from the price gives it away.
        derived = [name for name in terms if "per" in stems(name)]
        alike = [name for name in terms if is_named_like(name, facts.spec.target)]
        for name in derived or alike or terms:
            verdicts.leaks.setdefault(name, evidence)
            verdicts.suspects.pop(name, None)
    return verdicts


def _stand_apart(strengths: list[float]) -> bool:
    """Many strong columns mean an easy target. One is odd; so is a pair far above all others."""
    first, second, third, *_ = [*sorted(strengths, reverse=True), 0, 0, 0]
    return second <= 0.85 or third < first / 2


def _evidence(facts: Facts[Predict], design: Design, name: str, row: dict[str, Any]) -> str | None:
    correlation = row.get("rank correlation") or 0
    # In a series, yesterday's value is honestly close to today's.
    if abs(correlation) > (0.99999 if design.kind == "temporal" else 0.997):
        return f"it moves in step with the target (rank correlation {correlation:.4f})"
    needed = _NEAR_COPY if _mirrors_classes(facts, name) else _EXACT
    if correlation:  # an amount beside an amount: steps cannot tell close from exact
        needed = 0.999
    if row["explains target"] > needed:
        return _explains(row)
    if (row.get("set by target") or 0) > _EXACT:
        return f"cuts on the target reproduce {row['set by target']:.1%} of its variation"
    return None


def _mirrors_classes(facts: Facts[Predict], name: str) -> bool:
    """Whether the column has about one value for each class, or gaps the size of a class."""
    counts, column = list(facts.series("class_counts").values()), facts.table.columns[name]
    if not counts:
        return False
    empty, shares = column.missing / facts.table.rows, [count / sum(counts) for count in counts]
    has_such_gaps = any(
        min(abs(empty - s), abs(1 - empty - s)) < 0.15 * min(s, 1 - s) for s in shares
    )
    return has_such_gaps or column.distinct <= len(counts) + 1


def _explains(row: dict[str, Any]) -> str:
    return f"alone it explains {row['explains target']:.1%} of the target's variation"
