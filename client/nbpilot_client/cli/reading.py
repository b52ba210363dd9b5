"""Commands that tell what the built-in engine would do, and do none of it."""

import sys
from typing import Annotated

import typer
from typer import Argument

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json
from nbpilot_client.errors import InputError, Stopped

commands = typer.Typer()


@commands.command()
def plan(
    problem: f.Problem = "",
    data: f.Data = None,
    table: f.Table = None,
    query: f.Query = None,
    spec: f.SpecFile = None,
    target: f.Target = None,
    metric: f.Metric = None,
    split: f.Split = None,
    exclude: f.Exclude = None,
    positive_class: f.PositiveClass = None,
    seed: f.Seed = None,
    separator: f.Separator = None,
    encoding: f.Encoding = None,
    header_row: f.HeaderRow = None,
    layout: f.Layout = None,
    decimal: f.Decimal = None,
    sheet: f.Sheet = None,
    column_kind: f.ColumnKind = None,
    date_format: f.DateFormat = None,
    server: f.Server = None,
    json: f.Json = False,
) -> None:
    """Show how a problem is read, and run nothing."""
    arguments = f.given(locals())
    import orjson

    from nbpilot_client import service
    from nbpilot_client.cli.terminal import EXIT_CODES, cancelled, run_session
    from nbpilot_client.runner.events import reading_lines

    try:
        _, planned = run_session(
            lambda session: service.plan(session, problem, data or [], arguments)
        )
    except Stopped as refusal:
        print(harmless(str(refusal)), file=sys.stderr)
        raise typer.Exit(EXIT_CODES["failed"]) from None
    if planned is None:
        cancelled()
    reading = planned.reading
    whole = reading.model_dump(mode="json")
    if json:
        print_json(whole)
    else:
        lines = reading_lines(reading)
        lines += [f"Spec: {orjson.dumps(each).decode()}" for each in whole["specs"]]
        lines += [f"Not understood: {words}" for words in reading.unread]
        if reading.question:
            lines += [reading.question, *(f"  {option}" for option in reading.options)]
        print(harmless("\n".join(lines)))
    raise typer.Exit(EXIT_CODES["needs_input" if reading.question else "completed"])


@commands.command()
def analyses(
    kind: Annotated[str | None, Argument(help="Show this one, with its fields.")] = None,
    json: f.Json = False,
) -> None:
    """List the kinds of analysis that a spec can ask for."""
    import orjson

    from nbpilot_protocols.specs import KINDS

    if kind is not None and kind not in KINDS:
        raise InputError(f"there is no analysis {kind!r}; choose from {', '.join(KINDS)}")
    schemas = {name: KINDS[name].model_json_schema() for name in ([kind] if kind else KINDS)}
    if json:
        print_json(schemas)
        return
    for name, schema in schemas.items():
        example = orjson.dumps({"kind": name} | schema["examples"][0]).decode()
        print(f"{name}: {schema['description']}\n  {example}\n")
        for field, about in schema["properties"].items() if kind else ():
            print(f"  {field:16}{about.get('description', '')}".rstrip())
