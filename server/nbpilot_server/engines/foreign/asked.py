"""The problem and the files, which a base client keeps among its variables."""

import re
from itertools import count, takewhile
from typing import Any

from nbpilot_protocols.request import Request
from nbpilot_server.engines.foreign.memory import LONGEST_VARIABLE, PREFIX
from nbpilot_server.errors import Unanswerable

_PROBLEMS = ("user_problem", "user_goal", "problem_description")
_FILES = "user_submit_files"
_SUFFIX = r"\.(?i:csv|tsv|xlsx?|parquet|jsonl?|dta)"


def problem(request: Request) -> str:
    """A long one goes on in `user_problem_2`, `user_problem_3` and so on."""
    if request.run:
        return request.run.problem
    variables = request.observation.context.variables
    name = next((name for name in _PROBLEMS if variables.get(name)), None)
    if name is None:
        return request.observation.location.goals.innermost
    return " ".join(map(str, _pieces(name, variables)))


def paths(request: Request) -> list[str]:
    """Those in `user_submit_files`, or else any that the other variables mention."""
    if request.run:
        return [file.path for file in request.run.files]
    variables = request.observation.context.variables
    if variables.get(_FILES):
        named = [path for piece in _pieces(_FILES, variables) for path in _listed(piece)]
    else:
        values = (value for name, value in variables.items() if not name.startswith(PREFIX))
        named = [path for value in values for each in _listed(value) for path in _paths_in(each)]
    return list(dict.fromkeys(named))


def _pieces(name: str, variables: dict[str, Any]) -> list[Any]:
    names = [name, *takewhile(variables.get, (f"{name}_{number}" for number in count(2)))]
    for each in names:
        value = variables[each]
        if isinstance(value, str) and value[LONGEST_VARIABLE:] == "...":
            raise Unanswerable(
                f"The client cut the variable {each} at {LONGEST_VARIABLE} characters, so a part "
                f"of it is lost. Shorten it, and go on in {name}_{len(names) + 1}."
            )
    return [variables[each] for each in names]


def _listed(value: Any) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def _paths_in(text: str) -> list[str]:
    """A path with spaces or other scripts can be told from prose only by its quotes."""
    quoted = re.findall(r"""["'“‘「]([^"'“”‘’「」]+)["'”’」]""", text)
    alone = [text] if re.match(r"[./~]|[^\s,，]+$", text) else []
    whole = [each for each in [*quoted, *alone] if re.search(f"{_SUFFIX}$", each)]
    return whole or re.findall(rf"(?a)[\w./\\:~-]+{_SUFFIX}\b", text)
