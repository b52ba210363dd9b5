"""Commands that talk to a finished notebook."""

import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Argument, Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json

if TYPE_CHECKING:
    from nbpilot_client.runner.session import Session
    from nbpilot_client.store.work import Talk

commands = typer.Typer()

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@commands.command()
def ask(
    folder: f.Folder,
    message: Annotated[str, Argument(help="A question, or a change to make.")],
    engine: f.EngineFlag = f.Engine.AUTO,
    knowledge: f.Knowledge = None,
    wikipedia: Annotated[bool, Option("--wikipedia", help="Let Claude search Wikipedia.")] = False,
    max_cost: f.MaxCost = None,
    server: f.Server = None,
    sandbox: f.Sandbox = None,
    json: f.Json = False,
) -> None:
    """Ask about a finished notebook, or have it changed."""
    arguments = f.given(locals())
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import run_session

    _conclude(run_session(lambda s: service.ask(s, folder, message, arguments))[1], json)


@commands.command()
def versions(
    folder: f.Folder,
    restore: Annotated[int | None, f.flag("N", "Bring it back, as a new version.")] = None,
    json: f.Json = False,
) -> None:
    """List the notebook's versions, or restore one."""
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import run_session
    from nbpilot_client.store.journal import committed_ledger

    ledger = committed_ledger(folder)
    listed = list(enumerate(ledger.versions, 1))
    if restore is not None:
        if ledger.is_finished and all(v.is_complete for n, v in listed if n == restore):
            _conclude(run_session(lambda s: service.restore(s, folder, restore))[1], json)
        _take_up(folder, restore, json)
    if json:
        print_json([{"version": n, "label": v.label, "complete": v.is_complete} for n, v in listed])
        return
    for number, version in listed:
        label = " ".join(version.label.split())[:80]
        print(harmless(f"{number:>3}  {label}{'' if version.is_complete else ' (unfinished)'}"))


def _take_up(folder: Path, version: int, as_json: bool) -> NoReturn:
    """A version that was unfinished is left paused where it stood."""
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import conclude, run_session
    from nbpilot_client.store.records import Decided

    class Pausing:
        async def decide(self, *_: object) -> Decided:
            return Decided(action="quit")

    def work(session: "Session") -> Coroutine[Any, Any, object]:
        session.pilot = Pausing()
        return service.resume(session, folder, {}, Decided(action="restore", version=version))

    conclude(run_session(work)[0], as_json)


def _conclude(talk: "Talk | None", as_json: bool) -> NoReturn:
    from nbpilot_client.cli.terminal import EXIT_CODES, cancelled
    from nbpilot_client.results import reply_of

    if talk is None:
        cancelled()
    if as_json:
        print_json(reply_of(talk).model_dump())
    elif talk.status != "completed":
        print(harmless(talk.reply), file=sys.stderr)
    else:
        _print(talk)
    raise typer.Exit(EXIT_CODES[talk.status])


def _print(talk: "Talk") -> None:
    """The reply comes last, as a diff can fill the screen."""
    if talk.version:
        print(f"The notebook is now version {talk.version}:")
    for line in harmless(talk.diff).splitlines():
        typer.secho(line, fg=_DIFF_COLOURS.get(line[:1]))
    print(end="\n" * bool(talk.version))
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(harmless(talk.reply), hyperlinks=False))
    else:
        print(harmless(talk.reply))
    if talk.sources:
        print("\nSources:")
    for source in talk.sources:
        print(harmless(f"  {source.title or source.kind} ({source.url or source.id})"))
