"""What the model's code, expressions and templates must be before they leave the server."""

import ast
import re
import warnings

from nbpilot_protocols import markdown

_OUR_IMPORT = re.compile(r"^\s*(?:import|from)\s+nbpilot", re.MULTILINE)
# Not all builtins: ones such as `sum` and `id` are often reused as variables' names.
_PURE = {"len", "round", "abs", "bool", "int", "float", "str", "isinstance"}


def valid_code(source: str) -> str:
    source = re.sub(r"(?s)\A```\w*\n(.*?)\s*```\Z", r"\1", source.strip())
    if not source:
        raise ValueError("the cell is empty")
    if _OUR_IMPORT.search(source):
        raise ValueError("the notebook must stand alone, and import nothing from nbpilot")
    try:
        _compile(source)
    except SyntaxError:
        try:
            _compile(_without_magics(source))
        except SyntaxError as error:
            line = (error.text or "").strip()[:120]
            raise ValueError(f"the code does not parse: {error.msg}, in: {line}") from None
    return source


def valid_scratch(source: str) -> str:
    source = valid_code(source)
    try:
        ast.parse(source)
    except SyntaxError:
        raise ValueError("scratch code is plain Python, with no magics") from None
    return source


def valid_expression(expression: str) -> str:
    """An expression that names no variable gives the same whatever the notebook did."""
    expression = expression.strip()
    try:
        tree = ast.parse(expression, mode="eval")
    except (SyntaxError, ValueError):
        raise ValueError(f"{expression[:120]!r} is not a Python expression") from None
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if names <= _PURE:
        raise ValueError(f"{expression[:120]!r} uses no variable of the kernel")
    return expression


def valid_criterion(expression: str) -> str:
    expression = valid_expression(expression)
    match ast.parse(expression, mode="eval").body:
        case ast.BoolOp(op=ast.Or(), values=values) if any(
            isinstance(value, ast.Constant) and value.value for value in values
        ):
            pass
        case ast.Tuple() | ast.List() | ast.JoinedStr() | ast.Lambda():
            pass
        case _:
            return expression
    raise ValueError(f"the criterion {expression[:120]!r} can never be false")


def valid_template(text: str) -> str:
    for expression in markdown.expressions(text):
        try:
            valid_expression(expression)
        except ValueError as error:
            raise ValueError(f"in a placeholder, {error}") from None
    return text.strip()


def _compile(source: str) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as for an invalid escape, which still runs
        try:
            compile(source, "cell", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except (RecursionError, MemoryError):
            raise SyntaxError("it is nested too deeply") from None


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    transformed: str = TransformerManager().transform_cell(source)
    return transformed
