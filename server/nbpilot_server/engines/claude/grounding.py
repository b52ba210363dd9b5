"""Finds numbers in the model's prose that nothing in the run supports."""

import ast
import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.conversation import Conversation
from nbpilot_protocols.numbers import DIGITS, IN_PROSE, typed_numbers
from nbpilot_protocols.request import Request, Run

MARK = " (unverified)"

_IN_EVIDENCE = re.compile(rf"(?<![\d.])(?>{DIGITS})(?!\s?%?{re.escape(MARK)})")
_SCALES = {"%": 0.01, "percent": 0.01, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}


class Evidence:
    """Every number in the outputs, the variables, the code and the user's own words."""

    def __init__(self, request: Request, run: Run) -> None:
        context = request.observation.context
        cells = context.notebook.cells
        self._values: list[float] = []
        self.add_text(
            run.problem,
            *(page.text for page in run.pages),
            *(_said_in(run.conversation) if run.conversation else []),
            *(answer.answer for answer in run.answers),
            *(guidance.text for guidance in run.guidance),
            *(f"{file.rows} {len(file.columns)} {file.as_loaded().rows}" for file in run.files),
            *(result.text for result in run.tool_results if result.status == "ok"),
            *map(str, [*context.effects.current, *context.effects.history]),
            *(str(output.text) for cell in cells for output in cell.outputs),
            *(cell.content or "" for cell in cells if cell.type != "code"),
            json.dumps([context.variables, run.findings.metrics], ensure_ascii=False),
        )
        self.add_code(cell.content or "" for cell in cells if cell.type == "code")

    def add_text(self, *texts: str) -> None:
        found = [digits for text in texts for digits in _IN_EVIDENCE.findall(text)]
        # In "[1,200]" the comma may as well part two numbers.
        self._add(
            float(n) for digits in found for n in (digits.replace(",", ""), *digits.split(","))
        )

    def add_code(self, sources: Iterable[str]) -> None:
        """Settings such as `test_size=0.2`. Not strings or comments, which are only more prose."""
        self._add(value for source in sources for value in _constants(source))

    def unsupported(self, template: str) -> list[str]:
        return [match[0] for match in typed_numbers(template) if self._lacks(match)]

    def marked(self, template: str) -> str:
        def mark(prose: str) -> str:
            return IN_PROSE.sub(lambda match: match[0] + MARK * self._lacks(match), prose)

        return markdown.map_prose(template, mark)

    def _add(self, values: Iterable[float]) -> None:
        self._values = sorted({*self._values, *values})

    def _lacks(self, match: re.Match[str]) -> bool:
        if not match["digits"]:
            return False
        digits, unit = match["digits"].replace(",", ""), (match["unit"] or "").strip().lower()
        scales = [_SCALES.get(unit, 1), *([1] if _SCALES.get(unit) == 0.01 else [])]
        value, slack = float(digits), _half_of_last_place(digits)
        return not any(self._has((value - slack) * s, (value + slack) * s) for s in scales)

    def _has(self, low: float, high: float) -> bool:
        place = bisect_left(self._values, low * (1 - 1e-9))
        return place < len(self._values) and self._values[place] <= high * (1 + 1e-9)


def _said_in(conversation: Conversation) -> Iterator[str]:
    yield from (conversation.message, conversation.diff)
    for exchange in conversation.history:
        yield from (exchange.message, exchange.reply, exchange.diff)


def _half_of_last_place(digits: str) -> float:
    """How far a value may be from a number that is its rounding. 21,000 may stand for 21,034."""
    mantissa, _, exponent = digits.lower().partition("e")
    whole, point, decimals = mantissa.partition(".")
    zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
    return float(f"0.5e{int(exponent[:6] or 0) + (-len(decimals) if point else zeros)}")


def _constants(source: str) -> Iterator[float]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            yield (value := float(str(node.value)))
            if 0 < value < 1:
                yield 1 - value  # a 20% holdout leaves 80%
