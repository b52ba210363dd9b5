"""HTTP to a server of kernels, with errors that name the cause and never the token."""

from typing import Any
from urllib.parse import parse_qs, urlsplit, urlunsplit

import httpx2

from nbpilot_client.errors import InputError
from nbpilot_client.planner import http_client

REPLY_SECONDS = 150  # enough to start a kernel


class Unreachable(InputError):
    """Nothing answered, which may pass."""


class Remote:
    def __init__(self, title: str, url: str, token: str | None, scheme: str, setting: str) -> None:
        self.url, in_url = split_token(url)
        self.title = f"{title} at {self.url}"
        self._token, self._setting = (in_url or token or "").strip(), setting
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError(f"the token for {self.title} has characters that no token has")
        self.headers = {"Authorization": f"{scheme} {self._token}"} if self._token else {}
        self.cookies: dict[str, str] = {}
        self._client: httpx2.AsyncClient | None = None

    async def request(
        self, method: str, path: str, *, seconds: float | None = REPLY_SECONDS, **options: Any
    ) -> httpx2.Response:
        """Raises InputError if the token is refused. `stream=True` leaves the body unread."""
        if self._client is None:
            self._client = http_client(self.url, None)
            del self._client.headers["Content-Type"]  # an upload has its own
            self._client.cookies.update(self.cookies)
        is_streamed = options.pop("stream", False)
        timeout = httpx2.Timeout(seconds, connect=10)
        request = self._client.build_request(
            method, self.url + path, headers=self.headers, timeout=timeout, **options
        )
        try:
            response = await self._client.send(request, stream=is_streamed)
        except httpx2.RequestError as error:
            raise Unreachable(f"cannot reach {self.title} ({self.cause(error)})") from None
        if response.status_code in (401, 403):
            await response.aclose()
            problem = "refused the token" if self._token else "needs a token"
            raise InputError(f"{self.title} {problem}: set {self._setting} to the right one")
        return response

    def refusal(self, response: httpx2.Response) -> str:
        body = fields(response)
        said = body.get("detail") or body.get("message") or body.get("error")
        if said is None and response.status_code < 500:
            said = "is that the right URL?"
        status = f"HTTP {response.status_code}"
        return f"{self.title} answered {status}: {self.cause(said or response.reason_phrase)}"

    def cause(self, error: object) -> str:
        text = str(error) or type(error).__name__
        return (text.replace(self._token, "…") if self._token else text)[:300]

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()


def split_token(url: str) -> tuple[str, str | None]:
    """The URL as it may be shown and stored, and the token of its `?token=`."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise InputError("expected a URL that starts with http:// or https://") from None
    bare = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
    return bare.rstrip("/"), next(iter(parse_qs(parts.query).get("token", [])), None)


def fields(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
