"""The page's own files, and the headers that keep anything else out of it."""

from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    "/": _STATIC / "index.html",
    "/static/notebook.css": _STATIC.parents[1] / "export" / "notebook.css",
    **{f"/static/{path.name}": path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES},
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types rendered",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

PUBLIC_PATHS = ("/health", *_FILES)
"""They hold nothing of any run, and a browser cannot send a token for them."""


def page_routes() -> list[Route]:
    return [Route(path, _file) for path in _FILES]


def with_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded


async def _file(request: Request) -> Response:
    path = _FILES[request.scope["path"]]
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])
