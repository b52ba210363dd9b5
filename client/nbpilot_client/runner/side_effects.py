"""What code does to names: whether taking it back needs a replay, and which are only a loop's."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

# Types whose methods are known well enough: all that change the object are listed below.
_WELL_KNOWN = {"pandas", "numpy", "module", "simple", "imported"}
_MUTATING = {
    *("insert", "pop", "update", "sort", "fill", "resize", "put", "partition", "setflags"),
    *("append", "extend", "remove", "clear", "reverse", "add", "discard", "setdefault", "popitem"),
    *("heappush", "heappop", "heapify", "insort", "difference_update", "intersection_update"),
    *("copyto", "place", "putmask", "fill_diagonal", "at", "shuffle", "isetitem", "eval"),
    *("random", "seed", "rcParams", "rc", "use", "chdir", "environ", "options"),
    *("exec", "globals", "locals", "vars", "setattr", "delattr", "next", "get_ipython"),
}
_MUTATING_PREFIXES = ("set_option", "set_theme", "set_style", "set_printoptions", "seterr", "__")
_MUTATING_KEYWORDS = {"inplace", "out", "copy"}


def names_in(source: str) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return re.findall(r"\w+", source)
    return sorted({name for node in nodes for name in _names(node)})


def is_harmless(source: str, before: Mapping[str, str]) -> bool:
    """`before` has the origin of each of the code's names that existed before it ran.

    It errs towards False: a needless replay costs time, and a missed one gives wrong results.
    """
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        # A magic or a shell line can do anything; any other such cell never began.
        return not any(mark in source for mark in "%!")
    if not _WELL_KNOWN.issuperset(before.values()):
        return False
    return not any(_may_change_state(node, before) for node in nodes)


def _may_change_state(node: ast.AST, before: Mapping[str, str]) -> bool:
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            return name in _MUTATING
        case (
            ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del())
        ):
            return True
        case ast.AugAssign() | ast.Global() | ast.alias(name="*"):
            return True
        case ast.Attribute(attr=name):
            return name in _MUTATING or name.startswith(_MUTATING_PREFIXES)
        case ast.keyword(arg=name):
            return name is None or name in _MUTATING_KEYWORDS
        case ast.alias():
            return any(
                before.get(name) not in (None, "module", "imported") for name in _names(node)
            )
    return any(name in before for name in _names(node))


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.AsyncFunctionDef(name=name) | ast.ExceptHandler(name=str(name)):
            return [name]
        case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
        case ast.alias(name=name, asname=alias):
            return [alias or name.partition(".")[0]]
    return []


def loop_names(sources: Iterable[str]) -> set[str]:
    """Those that `for` loops set, and that no code outside a loop uses."""
    inside: set[str] = set()
    outside: set[str] = set()
    for own, others in map(_in_and_out_of_loops, sources):
        inside |= own
        outside |= others
    return inside - outside


@lru_cache(maxsize=1024)
def _in_and_out_of_loops(source: str) -> tuple[set[str], set[str]]:
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return set(), set(names_in(source))
    inside, outside = set(), set()
    for statement in statements:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        if isinstance(statement, ast.For):
            inside |= stored
        elif isinstance(statement, ast.FunctionDef):
            outside |= {name.id for name in names} - stored
        else:
            loops = (node for node in ast.walk(statement) if isinstance(node, ast.comprehension))
            local = {n for loop in loops for node in ast.walk(loop.target) for n in _names(node)}
            outside |= {name.id for name in names} - local
    return inside, outside
