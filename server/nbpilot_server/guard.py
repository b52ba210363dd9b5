"""Who may call one of our servers, and how often."""

import hmac
import ipaddress
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass
class Guard:
    """ASGI middleware. It decides from the headers alone, before any body is read."""

    app: ASGIApp
    token: str | None = None
    public_paths: tuple[str, ...] = ("/health",)
    max_concurrent: int = 1000
    max_per_second: float = 2000

    def __post_init__(self) -> None:
        self._open = 0
        self._allowance, self._refilled = self.max_per_second, time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if refusal := self._refusal(scope["path"], Headers(scope=scope)):
            return await refusal(scope, receive, send)
        self._open += 1
        try:
            await self.app(scope, receive, send)
        finally:
            self._open -= 1

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "")
        # Without a token, a page whose name resolves to loopback could call us as same-origin.
        if not self.token and not is_loopback(_split(f"//{host}")[1]):
            return _error(403, "Host must be a loopback name when the server has no token")
        if "origin" in headers and _split(headers["origin"])[0] != host:
            return _error(403, "requests from pages of another Origin are not allowed")
        if path in self.public_paths:
            return None
        given = headers.get("authorization", "").encode("latin-1")
        if self.token and not hmac.compare_digest(given, f"Bearer {self.token}".encode()):
            challenge = {"WWW-Authenticate": "Bearer"}
            return _error(401, "this server needs its token: set NBPILOT_TOKEN", challenge)
        retry = {"Retry-After": "1"}
        if self._open >= self.max_concurrent:
            return _error(429, f"more than {self.max_concurrent} requests at once", retry)
        if not self._within_rate():
            return _error(429, f"more than {self.max_per_second:g} requests a second", retry)
        return None

    def _within_rate(self) -> bool:
        now = time.monotonic()
        earned = (now - self._refilled) * self.max_per_second
        self._allowance, self._refilled = min(self._allowance + earned, self.max_per_second), now
        if self._allowance < 1:
            return False
        self._allowance -= 1
        return True


def _split(url: str) -> tuple[str | None, str]:
    """The host with its port, and without."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None, ""
    return parts.netloc, parts.hostname or ""


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)
