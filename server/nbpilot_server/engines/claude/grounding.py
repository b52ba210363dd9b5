"""Finds numbers in the model's prose that nothing in the run supports."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import regex as re  # atomic groups, which `re` lacks before Python 3.11

from nbpilot_protocols import markdown
from nbpilot_protocols.conversation import Conversation
from nbpilot_protocols.numbers import DIGITS, IN_PROSE, constants, typed_numbers
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Request, Run
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.tables import column_line

MARK = " (unverified)"

_IN_EVIDENCE = re.compile(rf"(?<![\d.])(?>{DIGITS})(?!\s?%?{re.escape(MARK)})")
_SCALES = {"%": 0.01, "percent": 0.01, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_LEVELS = {"80%", "90%", "95%", "99%"}
_OF_A_LEVEL = re.compile(r"(?i)interval|confiden|\bCIs?\b|credible|significan|bootstrap|\bbands?\b")
_HEDGE = re.compile(
    r"(?i)(?:\b(?:about|around|roughly|approx\w*\.?|near(?:ly)?|close to|almost)\b|[~≈])"
    r"(?:[^.;:\n]|\.\d){0,16}$"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")


class Evidence:
    """Every number in the outputs, variables, code, profiles, warnings and the user's own words."""

    def __init__(self, request: Request, run: Run) -> None:
        context, memory = request.observation.context, Memory.of(run)
        cells = context.notebook.cells
        self._values: list[float] = []
        self.has_seen_plot = memory.has_seen_plot or any(each.image for each in run.tool_results)
        self._has_objected = False
        self.add_text(
            run.problem,
            *memory.notes,
            *(failed.reason for failed in memory.failed),
            *(page.text for page in run.pages),
            *(_said_in(run.conversation) if run.conversation else []),
            *(answer.answer for answer in run.answers),
            *(guidance.text for guidance in run.guidance),
            *(text for file in run.files for text in _profiled(file, run)),
            *(result.text for result in run.tool_results if result.status == "ok"),
            *map(str, [*context.effects.current, *context.effects.history]),
            *(str(output.text) for cell in cells for output in cell.outputs),
            *(cell.content or "" for cell in cells if cell.type != "code"),
            json.dumps([context.variables, run.findings.wire()], ensure_ascii=False),
        )
        self.add_code(cell.content or "" for cell in cells if cell.type == "code")
        self._add_settings(value for cell in cells for value in cell.constants)
        steps = [*(step for stage in run.plan for step in stage.steps if step.completion_status)]
        self.add_code(c for step in [*steps, *filter(None, [run.step])] for c in step.acceptance)
        if run.findings.estimates:
            self._add([0.95])

    def add_text(self, *texts: str) -> None:
        found = [digits for text in texts for digits in _IN_EVIDENCE.findall(text)]
        # In "[1,200]" the comma may as well part two numbers.
        self._add(
            float(n) for digits in found for n in (digits.replace(",", ""), *digits.split(","))
        )

    def add_code(self, sources: Iterable[str]) -> None:
        """Settings, such as `test_size=0.2` or a threshold in a query."""
        for source in sources:
            is_interval = re.search(r"conf_int\(|confidence_interval|1\.96\b", source)
            self._add_settings([*constants(source), *([0.95] if is_interval else [])])

    def unsupported(self, template: str) -> list[str]:
        return [match[0] for match in typed_numbers(template) if self._lacks(match)]

    def objection(self, texts: Iterable[str]) -> str | None:
        """Only once. A number that the model stands by is marked instead."""
        numbers = [number for text in texts for number in self.unsupported(text)]
        if not numbers or self._has_objected:
            return None
        self._has_objected = True
        return f"Nothing that you were shown supports {', '.join(numbers)}. Use placeholders."

    def marked(self, template: str) -> str:
        def mark(prose: str) -> str:
            return IN_PROSE.sub(lambda match: match[0] + MARK * self._lacks(match), prose)

        return markdown.map_prose(template, mark)

    def _add_settings(self, values: Iterable[float]) -> None:
        given = list(values)
        rest = [1 - value for value in given if 0 < value < 1]  # a 20% holdout leaves 80%
        self._add([*given, *rest, *(0.95 for value in given if value in (0.975, 97.5))])

    def _add(self, values: Iterable[float]) -> None:
        self._values = sorted({*self._values, *values})

    def _lacks(self, match: re.Match[str]) -> bool:
        if not match["digits"]:
            return False
        digits, unit = match["digits"].replace(",", ""), (match["unit"] or "").strip().lower()
        before = _SENTENCE_END.split(match.string[: match.start()])[-1]
        after = _SENTENCE_END.split(match.string[match.end() :])[0]
        if digits + unit in _LEVELS and _OF_A_LEVEL.search(before + after):
            return False
        # Nobody reads four digits off a plot.
        is_rough = len(digits.replace(".", "").strip("0")) <= 3 and _HEDGE.search(before)
        if is_rough and self.has_seen_plot:
            return False
        scales = [_SCALES.get(unit, 1), *([1] if _SCALES.get(unit) == 0.01 else [])]
        value, slack = float(digits), _half_of_last_place(digits)
        return not any(self._has((value - slack) * s, (value + slack) * s) for s in scales)

    def _has(self, low: float, high: float) -> bool:
        place = bisect_left(self._values, low * (1 - 1e-9))
        return place < len(self._values) and self._values[place] <= high * (1 + 1e-9)


def _said_in(conversation: Conversation) -> Iterator[str]:
    yield from (conversation.message, conversation.diff, *conversation.warnings)
    for exchange in conversation.history:
        yield from (exchange.message, exchange.reply, exchange.diff)


def _half_of_last_place(digits: str) -> float:
    """How far a value may be from a number that is its rounding. 21,000 may stand for 21,034."""
    mantissa, _, exponent = digits.lower().partition("e")
    whole, point, decimals = mantissa.partition(".")
    zeros = min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 2, 0))
    return float(f"0.5e{int(exponent[:6] or 0) + (-len(decimals) if point else zeros)}")


def _profiled(file: FileProfile, run: Run) -> Iterator[str]:
    yield f"{file.rows} {len(file.columns)} {file.as_loaded().rows}"
    yield from file.warnings
    yield from (column_line(column, file, run) for column in file.columns)
