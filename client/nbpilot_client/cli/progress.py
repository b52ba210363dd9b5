"""Progress on stderr: live in a terminal, plain lines when piped. And the result, as text."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from rich.console import Console
from rich.padding import Padding
from rich.text import Text
from typing_extensions import Self

from nbpilot_client.cli.common import harmless
from nbpilot_client.export.folder import NOTEBOOK, REPORT
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.runner.events import Event
from nbpilot_protocols.markdown import number
from nbpilot_protocols.result import Result

# The indent and the style of each kind of event that gets a line.
_LINES = {
    "note": (0, "yellow"),
    "reading": (0, "bold"),
    "stage": (0, "bold cyan"),
    "step": (2, "bold"),
    "why": (4, "dim"),
    "tool": (4, "dim"),
    "check": (4, "green"),
    "failure": (4, "red"),
}


class Progress:
    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False)
        self.is_stepping = False
        self._last_line: Event | None = None
        self._spinner = self.console.status("Starting") if self.console.is_terminal else None

    def __enter__(self) -> Self:
        if self._spinner:
            self._spinner.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if self._spinner:
            self._spinner.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.__exit__(None, None, None)
        try:
            yield
        finally:
            self.__enter__()

    def show(self, event: Event) -> None:
        if event.output and self.is_stepping:
            text = harmless(shortened(text_of(event.output), 3000)).rstrip()
            self.console.print(Padding(Text(text, no_wrap=True), (0, 0, 0, 4), expand=False))
        is_in_decision = self.is_stepping and event.kind in ("step", "why")
        if event.kind in _LINES and event != self._last_line and not is_in_decision:
            self._last_line = event
            indent, style = _LINES[event.kind]
            if self._spinner:
                line = Text(harmless(event.text), style)
                self.console.print(Padding(line, (0, 0, 0, indent), expand=False))
            else:
                print(" " * indent + harmless(event.text), file=sys.stderr)
        if self._spinner and event.kind != "output":
            self._spinner.update(Text(harmless(_activity(event)), "dim", no_wrap=True))


def summary(result: Result) -> str:
    lines = [text for text in (result.answer, result.details) if text]
    for goal in result.goals:
        if goal.value is not None:
            verdict = "met" if goal.met else "MISSED"
            lines.append(f"Goal {goal.goal}: {verdict} ({number(goal.value)})")
    lines += [f"Warning: {warning}" for warning in result.warnings]
    if result.changes:
        lines += ["Changed since the first run:", *(f"  {change}" for change in result.changes)]
    if result.clarification and result.clarification.options:
        lines += ["Choose from:", *(f"  {option}" for option in result.clarification.options)]
    folder = Path(result.folder)
    lines += [f"Table:    {folder / path}" for path in result.tables.values()]
    lines += [f"Notebook: {folder / NOTEBOOK}", f"Report:   {folder / REPORT}"]
    return harmless("\n".join(lines))


def _activity(event: Event) -> str:
    if event.kind == "running" and event.cell:
        return "Running: " + event.cell.source.partition("\n")[0][:60]
    return event.text[:70] if event.kind == "thinking" else "Working"
