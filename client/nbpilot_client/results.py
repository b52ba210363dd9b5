"""What the Python API returns, and how a notebook shows it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import as_typed
from nbpilot_client.export.ipynb import as_markdown
from nbpilot_client.store.changes import tables_in
from nbpilot_client.store.journal import committed_ledger
from nbpilot_client.store.work import Talk
from nbpilot_protocols import markdown, result
from nbpilot_protocols.conversation import Source
from nbpilot_protocols.wire import Wire

if TYPE_CHECKING:
    import pandas as pd


class Result(result.Result):
    """The fields of `result.json`."""

    def table(self, name: str) -> "pd.DataFrame":
        """One of `tables`, in full, as the run's folder now has it."""
        if name not in self.tables:
            known = ", ".join(self.tables) or "none"
            raise InputError(f"the run has no table {name!r}; it has {known}")
        from nbpilot_client.export.frames import read_table  # pandas is slow to import

        folder = Path(self.folder)
        return read_table(folder, self.tables[name], tables_in(committed_ledger(folder).run.files))

    def _repr_markdown_(self) -> str:
        is_complete = self.status in ("completed", "goal_not_met")
        goals = [
            f"{goal.goal}: {'met' if goal.met else 'MISSED'} ({markdown.number(goal.value)})"
            for goal in self.goals
            if goal.value is not None
        ]
        checks = sum(criterion.passed for criterion in self.criteria)
        where = f"The run is in {markdown.code(as_typed(Path(self.folder)))}."
        where = f"{checks} checks held. {where}" if checks > 1 and is_complete else where
        tables = ", ".join(markdown.code(f".table({name!r})") for name in self.tables)
        parts = [
            "" if is_complete else _stopped(self.status, self.message),
            _listed("Choose from", self.clarification.options if self.clarification else []),
            *map(as_markdown, f"{self.answer}\n\n{self.details}".split("\n\n")),
            _listed("Goals", goals),
            _listed("Warnings", self.warnings),
            _listed("Changed since the run that it repeats", self.changes),
            f"{where} Tables: {tables}." if tables else where,
        ]
        return "\n\n".join(filter(None, parts))


class Reply(Wire):
    """The fields of `ask --json`."""

    status: result.Status
    reply: str
    sources: list[Source]
    version: int | None
    diff: str
    tools: list[dict[str, Any]]

    def _repr_markdown_(self) -> str:
        if self.status != "completed":
            return _stopped(self.status, self.reply)
        sources = [f"{s.title or s.kind} ({s.url or s.id})" for s in self.sources]
        version = f"The notebook is now version {self.version}." if self.version else ""
        return "\n\n".join(filter(None, [self.reply, _listed("Sources", sources), version]))


def reply_of(talk: Talk) -> Reply:
    tools = [tool.model_dump(include={"name", "arguments", "status"}) for tool in talk.tools]
    return Reply(
        status=talk.status,
        reply=talk.reply,
        sources=talk.sources,
        version=talk.version,
        diff=talk.diff,
        tools=tools,
    )


def _stopped(status: str, message: str) -> str:
    return f"**Status: `{status}`.** {as_markdown(message)}"


def _listed(title: str, sentences: list[str]) -> str:
    items = "\n".join(f"- {as_markdown(sentence)}" for sentence in sentences)
    return items and f"**{title}**\n\n{items}"
