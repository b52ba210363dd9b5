"""The OpenAPI document, made from the wire types."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from nbpilot_protocols import ndjson
from nbpilot_protocols.actions import Generated
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Request

_ERRORS = {
    "400": "The body is not JSON",
    "401": "The bearer token is missing or wrong",
    "403": "The Host or Origin is not this server's",
    "409": "The engine cannot go on",
    "413": "The body is too large",
    "422": "A field is invalid; `fields` names it",
    "429": "Too many requests",
}


@cache
def openapi_document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (Request, "validation"),
        (PlanningReply, "serialization"),
        (Generated, "serialization"),
    ]
    refs, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    request, reply, generated = (refs[model] for model in models)
    text = {"type": "string"}

    def post(summary: str, content: dict[str, Any]) -> dict[str, Any]:
        return {
            "post": {
                "summary": summary,
                "requestBody": {
                    "required": True,
                    "content": _content({"application/json": request}),
                },
                "responses": {"200": {"description": summary, "content": _content(content)}}
                | {status: {"description": meaning} for status, meaning in _ERRORS.items()},
                "security": [{}, {"token": []}],
            }
        }

    return {
        "openapi": "3.1.0",
        "info": {"title": "nbpilot", "version": version("nbpilot")},
        "paths": {
            "/planning": post("What to do next", {"application/json": reply}),
            "/generating": post(
                "One behavior's actions, a line each if `options.stream` is true",
                {"application/json": generated, ndjson.MEDIA_TYPE: text},
            ),
            "/reflecting": post("Reflection XML on the last behavior", {"application/xml": text}),
            "/health": {"get": {"responses": {"200": {"description": "The server is up"}}}},
            "/metrics": {"get": {"responses": {"200": {"description": "For Prometheus"}}}},
        },
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _content(schemas: dict[str, Any]) -> dict[str, Any]:
    return {media_type: {"schema": schema} for media_type, schema in schemas.items()}
