"""Newline-delimited JSON."""

import json
import logging
from collections.abc import Iterator
from typing import Any

import orjson

from nbpilot_protocols.wire import ProtocolError

MEDIA_TYPE = "application/x-ndjson"
MAX_LINE_BYTES = 16 * 2**20

log = logging.getLogger(__name__)


def encode(value: Any, *, ascii_only: bool = False) -> bytes:
    """One line. `ascii_only` is for clients that decode each network chunk alone."""
    if ascii_only:
        return json.dumps(value).encode() + b"\n"
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


class Decoder:
    """Gives the same values wherever the bytes are split.

    A newline byte occurs in no other UTF-8 character, so lines are cut before they are decoded.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()

    def feed(self, chunk: bytes) -> Iterator[Any]:
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            self._append(piece)
            line, self._unfinished = self._unfinished, bytearray()
            try:
                yield _decoded(line)
            except orjson.JSONDecodeError:
                # Skipping a damaged action would run the cells after it without it.
                if line.lstrip().startswith(b"{"):
                    raise ProtocolError(f"a line is not JSON: {bytes(line[:60])!r}") from None
                log.debug("skipped a line that is not JSON: %r", line[:60])
        self._append(rest)

    def close(self) -> Iterator[Any]:
        """The last line, if it lacks only its newline."""
        line, self._unfinished = self._unfinished, bytearray()
        if line.strip():
            try:
                yield _decoded(line)
            except orjson.JSONDecodeError:
                raise ProtocolError("the stream was cut in the middle of a line") from None

    def _append(self, piece: bytes) -> None:
        self._unfinished += piece
        if len(self._unfinished) > MAX_LINE_BYTES:
            raise ProtocolError(f"a line is longer than {MAX_LINE_BYTES // 2**20} MiB")


def _decoded(line: bytearray) -> Any:
    return orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
