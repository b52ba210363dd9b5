"""What an error of the API means: try again, send less, or stop."""

import ssl

import anthropic

from nbpilot_server.engines.claude.budget import Halt

_LASTING_ERRORS = {
    "authentication_error",
    "permission_error",
    "billing_error",
    "invalid_request_error",
    "not_found_error",
}


class Transient(Exception):
    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Rejected(Halt):
    """The API will not take this request as it is, and may take it with less in it."""


def meaning_of(error: Exception, host: str) -> Exception:
    if not isinstance(error, anthropic.APIStatusError):
        return _of_connection(error, host)
    # An error in mid-stream has the status 200, so its type has to tell.
    status, said = error.status_code, (error.api_message or error.message)[:300]
    kind = error.error_code or error.type or f"HTTP {status}"
    if status == 401 or error.type == "authentication_error":
        return Halt(f"{host} refused ANTHROPIC_API_KEY: {said}")
    if kind.endswith("spend_limit_reached"):
        return Halt(f"The account at {host} has reached a spending limit ({kind}): {said}")
    passing = status in (408, 409, 429) or status >= 500
    passing &= error.response.headers.get("x-should-retry") != "false"
    if passing or (status == 200 and error.type not in _LASTING_ERRORS):
        return Transient(f"{kind}: {said}", _retry_after(error))
    refusal = Rejected if status in (200, 400, 413) else Halt
    return refusal(f"{host} refused the request ({kind}): {said}")


def _of_connection(error: Exception, host: str) -> Exception:
    if isinstance(error, anthropic.APITimeoutError):
        return Transient("it went silent")
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Halt(
                f"The TLS certificate of {host} was refused: {cause}. If a proxy signs it, "
                "set SSL_CERT_FILE to that proxy's certificate."
            )
    said = next(filter(None, map(str, causes[1:])), str(error))
    return Transient(f"the connection failed: {said[:300]}")


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            return float(error.response.headers[header]) * unit
        except (KeyError, ValueError):
            continue
    return None
