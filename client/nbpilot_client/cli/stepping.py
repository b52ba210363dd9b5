"""Stepping through a run in the terminal."""

import asyncio
import sys

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import create_output
from rich.padding import Padding
from rich.syntax import Syntax
from rich.text import Text

from nbpilot_client.cli.common import harmless
from nbpilot_client.cli.progress import Progress
from nbpilot_client.runner.decisions import Decision, Look, refusal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Decided, UserAction
from nbpilot_protocols.criteria import in_words

_KEYS: dict[UserAction, tuple[str, str]] = {
    "accept": ("a", "accept"),
    "reject": ("n", "decline"),
    "edit": ("e", "edit"),
    "regenerate": ("r", "regenerate"),
    "skip": ("s", "skip"),
    "reset": ("b", "go back"),
    "restore": ("o", "restore a version"),
    "continue": ("c", "continue unattended"),
    "quit": ("q", "quit"),
}


class TerminalPilot:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._console = progress, progress.console

    async def decide(self, decision: Decision, ledger: Ledger, look: Look) -> Decided:
        with self._progress.paused():
            self._present(decision)
            while True:
                try:
                    choice = await self._choose(decision, ledger, look)
                except EOFError:
                    return Decided(action="quit")
                if choice and (reason := refusal(choice, decision, ledger)):
                    self._say(reason[0].upper() + reason[1:] + ".", "red")
                elif choice:
                    self._progress.is_stepping = choice.action != "continue"
                    return choice

    def _present(self, decision: Decision) -> None:
        headings = {
            "code": f"Step {decision.position}: {decision.title}",
            "scratch": "Scratch code",
            "plan": "A change of plan",
        }
        self._console.rule(Text(harmless(headings.get(decision.kind, "A question"))), align="left")
        self._say(decision.why)
        for cell in decision.cells:
            if cell.kind == "code":
                code = Syntax(harmless(cell.source), "python", theme="ansi_dark", word_wrap=True)
                self._console.print(Padding(code, (1, 0, 0, 4)))
            if cell.failure:
                self._say(f"{cell.failure.name}: {cell.failure.message}", "red")
        self._console.print()
        for expression in decision.acceptance:
            self._say(f"Done when: {in_words(expression)}", "green")
        for title in dict.fromkeys(decision.steps_now + decision.steps_proposed):
            is_old, is_new = title in decision.steps_now, title in decision.steps_proposed
            mark, style = (
                (" ", "dim") if is_old == is_new else ("-", "red") if is_old else ("+", "green")
            )
            self._say(f"{mark} {title}", style)
        for number, way in enumerate(decision.candidates, 1):
            notes = " (recommended)" * way.recommended
            line = f"{'●' if way.selected else '○'} [{number}] {way.title}{notes}: {way.rationale}"
            self._say(line, "cyan" if way.selected else "")

    async def _choose(self, decision: Decision, ledger: Ledger, look: Look) -> Decided | None:
        if decision.kind == "clarification":
            said = await self._pick_or_type(decision.options, "Your answer (Ctrl-D quits): ")
            return Decided(action="answer", feedback=said)
        keys = {_KEYS[action][0]: action for action in decision.actions if action in _KEYS}
        numbers = {str(n): way.id for n, way in enumerate(decision.candidates, 1)}
        menu = [f"[{key}] {_KEYS[action][1]}" for key, action in keys.items()]
        menu[1:1] = [f"[1-{len(numbers)}] other way"] * bool(numbers)
        self._say("  ".join([*menu, "[v] variable"]).replace("] ", "]\u00a0"), "bold")
        key = await self._key([*keys, *numbers, "v"])
        if key in numbers:
            return Decided(action="select_candidate", candidate_id=numbers[key])
        match keys.get(key):
            case None:
                self._say(await look(await self._line("Variable (Enter lists them): ")))
                return None
            case "regenerate":
                return Decided(
                    action="regenerate", feedback=await self._line("What should change? ")
                )
            case "reset":
                step_id = await self._pick(decision.earlier_steps, "Back to step: ")
                return Decided(action="reset", step_id=step_id) if step_id else None
            case "restore":
                for number, label in decision.versions.items():
                    self._say(f"{number:>3}. {label}")
                said = await self._line("Version: ")
                return Decided(action="restore", version=int(said)) if said.isdecimal() else None
            case "edit":
                return await self._edit(decision, ledger)
            case action:
                return Decided(action=action)

    async def _edit(self, decision: Decision, ledger: Ledger) -> Decided | None:
        pending = {c.id: c.source for c in decision.cells if c.kind == "code" or c.failure}
        earlier = {id: ledger.draft.cells[id].source for id in ledger.draft.code_ids}
        labels = {id: _gist(source) for id, source in pending.items()}
        labels |= {
            id: f"(ran; redoes what follows) {_gist(source)}" for id, source in earlier.items()
        }
        prose = {c.id: c.source for c in decision.cells if c.id not in pending}
        labels |= {id: f"(text) {_gist(source)}" for id, source in prose.items()}
        first = next(iter(labels), None)
        cell_id = (
            first if len(labels) <= 1 else await self._pick(labels, "Cell (Enter: 1): ", first)
        )
        if cell_id is None:
            return None
        source = (pending | earlier | prose)[cell_id]
        try:
            edited = await asyncio.to_thread(
                click.edit, source + "\n", extension=".py", require_save=False
            )
        except click.ClickException as error:
            self._say(f"{error.message}. Set EDITOR to the editor that you use.", "red")
            return None
        if edited is None or edited.strip() == source:
            self._say("Unchanged.")
            return None
        return Decided(action="edit", cell_id=cell_id, source=edited.strip())

    async def _pick(
        self, labels: dict[str, str], prompt: str, default: str | None = None
    ) -> str | None:
        said = await self._pick_or_type(list(labels.values()), prompt, list(labels))
        if said and said not in labels:
            self._say("That is not one of them.", "red")
        return default if not said else said if said in labels else None

    async def _pick_or_type(
        self, labels: list[str], prompt: str, values: list[str] | None = None
    ) -> str:
        for number, label in enumerate(labels, 1):
            self._say(f"{number:>3}. {label}")
        said = await self._line(prompt)
        numbered = {str(number): value for number, value in enumerate(values or labels, 1)}
        return said if said in labels else numbered.get(said, said)

    async def _key(self, keys: list[str]) -> str:
        bindings = KeyBindings()

        @bindings.add(Keys.Any)
        @bindings.add("enter")
        def press(event: KeyPressEvent) -> None:
            key = "a" if event.data in "\r\n" else event.data.lower()
            if key in keys:
                event.app.exit(result=key)

        return await self._line("> ", bindings)

    async def _line(self, prompt: str, bindings: KeyBindings | None = None) -> str:
        session: PromptSession[str] = PromptSession(
            output=create_output(sys.stderr), key_bindings=bindings, interrupt_exception=_CtrlC
        )
        try:
            return (await session.prompt_async(prompt, handle_sigint=False)).strip()
        except _CtrlC:  # in raw mode it is a key, not a signal
            raise asyncio.CancelledError from None

    def _say(self, text: str, style: str = "") -> None:
        if text:
            self._console.print(Text(harmless(text), style))


class _CtrlC(Exception):
    pass


def _gist(source: str) -> str:
    lines = (
        line for line in source.splitlines() if line and not line.startswith(("import", "from"))
    )
    return next(lines, source.partition("\n")[0])[:60]
