"""A batch's progress on stderr: a line for each event, and in a terminal what each job is at."""

from types import TracebackType

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text
from typing_extensions import Self

from nbpilot_client.cli.common import harmless

_LINES = {
    "started": "started",
    "restarted": "lost its worker or process, and goes on from its last record",
    "skipped": "{text} earlier",
    "ended": "{text}",
}
_MOST_SHOWN = 20


class BatchProgress:
    def __init__(self, jobs: int) -> None:
        self._jobs, self._ended = jobs, set[str]()
        self._activities: dict[str, str] = {}
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._live = Live(console=self._console, transient=True)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._live.stop()

    def show(self, name: str, kind: str, text: str) -> None:
        if kind in ("skipped", "ended"):
            self._ended.add(name)
            self._activities.pop(name, None)
        elif name:
            self._ended.discard(name)
            self._activities[name] = harmless(text)
        if kind == "note":
            self._console.print(Text(text, "yellow"))
        elif kind in _LINES:
            count = f"[{len(self._ended)}/{self._jobs}]"
            self._console.print(Text(f"{count} {name}: {_LINES[kind].format(text=text)}"))
        shown = list(self._activities.items())[:_MOST_SHOWN]
        lines = (Text(f"  {job}: {doing}", "dim", no_wrap=True) for job, doing in shown)
        self._live.update(Group(*lines))
