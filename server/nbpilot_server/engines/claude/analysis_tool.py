"""`run_analysis`. Its schema comes from the registry, so a new analysis needs no line here."""

import json
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import KINDS, Spec, read_specs
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.analyses.registry import ANALYSES
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.engines.claude.registry import Tool
from nbpilot_server.engines.claude.tools import Noting, parsed
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

Schema = dict[str, Any]


class RunAnalysis(Noting):
    """Have a built-in analysis write its chapters into the notebook, with its own checks, plots,
    estimates and tables. It starts from the files, with parts stacked and look-ups joined, and
    not from any variable. For several analyses, call it several times in one reply."""

    spec: Annotated[dict[str, Any], BeforeValidator(parsed)]
    explanation: str = Field("", description="For the user: why this fits the question.")


def resolved(given: RunAnalysis, run: Run) -> Spec:
    """As the built-in engine would take it, with the user's flags. Raises `Unanswerable`."""
    try:
        [spec] = read_specs(given.spec)
    except ProtocolError as error:
        kind = given.spec.get("kind")
        fields = f"\nIts schema: {json.dumps(_schema_of([kind]))}" if kind in [*ANALYSES] else ""
        raise Unanswerable(f"{error}{fields}") from None
    options = run.options if spec.kind == "predict" else run.options.replace(target=None)
    reading = read_run(run.replace(specs=[spec], options=options), Table.of(run))
    if reading.question:
        choices = f" Options: {', '.join(reading.options)}." * bool(reading.options)
        raise Unanswerable(
            f"The spec leaves this open: {reading.question}{choices} Settle it in the spec if the "
            "problem or the data decides it, and otherwise ask the user."
        )
    return reading.specs[0]


@cache
def tool(in_full: bool) -> Tool:
    """The whole schema takes a quarter of a prompt. Otherwise an error gives one kind's."""
    spec = _schema_of([*ANALYSES]) if in_full else _outline()
    definitions = {"$defs": spec.pop("$defs")} if in_full else {}

    def with_spec(schema: Schema) -> Schema:
        return schema | definitions | {"properties": schema["properties"] | {"spec": spec}}

    return Tool("run_analysis", RunAnalysis, cap=8, may_fail=True, amend_schema=with_spec)


def _schema_of(kinds: list[Any]) -> Schema:
    schemas = [_brief(KINDS[kind].model_json_schema()) for kind in kinds]
    definitions = {name: part for each in schemas for name, part in each.pop("$defs", {}).items()}
    for schema in schemas:
        schema["required"] = ["kind", *schema.get("required", [])]
    return {"anyOf": schemas, "$defs": definitions}


def _outline() -> Schema:
    lines = [
        f"{schema['description']} {json.dumps(schema['examples'][0])}"
        for schema in (KINDS[kind].model_json_schema() for kind in ANALYSES)
    ]
    lines.append(
        'Each takes `where`, as in [{"column": "year", "op": ">=", "value": 2020}], and has more '
        'fields. To be told them, send {"kind": KIND, "help": true}.'
    )
    return {"type": "object", "description": "\n".join(lines)}


def _brief(schema: Any) -> Any:
    """The same in fewer tokens: a field that may be null may also be left out."""
    if isinstance(schema, list):
        return [_brief(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    brief = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            brief[key] = {name: _brief(part) for name, part in value.items()}
        elif key == "default" and value and "const" not in schema:
            brief[key] = value
        elif key not in ("title", "default", "examples") and value is not False:
            brief[key] = _brief(value)
    if "const" in brief or "enum" in brief:
        brief.pop("type", None)
    ways = [way for way in brief.pop("anyOf", []) if way != {"type": "null"}]
    if len(ways) > 1 and all(way.keys() == {"type"} for way in ways):
        return brief | {"type": [way["type"] for way in ways if way["type"] != "integer"]}
    return brief | (ways[0] if len(ways) == 1 else {"anyOf": ways} if ways else {})
