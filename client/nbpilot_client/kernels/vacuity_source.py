"""Finds criteria that hold only because they speak of nothing. It runs inside the kernel.

`(late["days"] > 30).all()` is true if `late` has no rows, whatever the filter got wrong. So each
criterion is evaluated once more, with a watch on what its reductions are given. A criterion that
is about emptiness itself, such as `len(bad) == 0`, has none and is left alone.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

_QUANTIFIERS = {
    *("all", "any", "allclose", "array_equal", "equals", "issubset", "hasnans"),
    *("is_unique", "is_monotonic_increasing", "is_monotonic_decreasing"),
}
_WATCH = "_nbpilot_watch"


def vacuous(scope: dict[str, Any], expressions: list[str]) -> list[bool]:
    return [_is_vacuous(dict(scope), expression) for expression in expressions]


def _is_vacuous(scope: dict[str, Any], expression: str) -> bool:
    tree = ast.parse(expression.strip(), mode="eval").body
    claims = tree.values if isinstance(tree, ast.BoolOp) and type(tree.op) is ast.And else [tree]
    return any(_rests_on_nothing(scope, claim) for claim in claims)


def _rests_on_nothing(scope: dict[str, Any], claim: ast.expr) -> bool:
    """One empty quantifier is enough. Of sums, one may well be empty, but not all."""
    reductions = _watched(claim)
    had_items: dict[int, bool] = {}

    def watch(place: int, value: Any) -> Any:
        value = list(value) if isinstance(value, Iterator) else value
        had_items[place] = had_items.get(place, False) or not _is_empty(value)
        return value

    if not reductions:
        return False
    scope[_WATCH] = watch
    try:
        eval(compile(ast.fix_missing_locations(ast.Expression(claim)), "", "eval"), scope)
    except Exception:
        return False
    sums = [had for place, had in had_items.items() if reductions[place] == "sum"]
    others = [had for place, had in had_items.items() if reductions[place] != "sum"]
    return not all(others) or (bool(sums) and not any(sums))


def _watched(claim: ast.expr) -> list[str]:
    """Puts the watch around the operand of each reduction, and returns their names."""
    names: list[str] = []

    def around(name: str, operand: ast.expr) -> ast.expr:
        if name not in {*_QUANTIFIERS, "sum"} or _called(operand) == name:  # `.sum().sum()`
            return operand
        names.append(name)
        return ast.Call(ast.Name(_WATCH, ast.Load()), [ast.Constant(len(names) - 1), operand], [])

    for node in list(ast.walk(claim)):
        if isinstance(node, ast.Call) and node.args and _is_function(node.func):
            node.args[0] = around(_called(node), node.args[0])
        elif isinstance(node, ast.Attribute) and not _is_function(node):
            node.value = around(node.attr, node.value)
    return names


def _called(node: ast.expr) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def _is_function(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) or getattr(getattr(node, "value", None), "id", "") == "np"


def _is_empty(value: Any) -> bool:
    shape = getattr(value, "shape", None)
    if isinstance(shape, tuple):
        return 0 in shape
    return isinstance(value, (list, tuple, set, dict, range)) and not value
