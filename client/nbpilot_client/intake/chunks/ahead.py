"""Reads a file's next chunk on another core while this one is worked on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

import pandas as pd

from nbpilot_client.intake.errors import Refusal

STOP: ContextVar[Event] = ContextVar("STOP")
"""A caller's way to end a long read between two chunks."""


@contextmanager
def read_ahead(chunks: Iterator[pd.DataFrame]) -> Iterator[Iterator[pd.DataFrame]]:
    """Leaving waits for the read under way, so the file can then be closed safely."""

    def one_behind() -> Iterator[pd.DataFrame]:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            if (stop := STOP.get(None)) and stop.is_set():
                raise Refusal("the reading was cancelled")
            coming = thread.submit(next, chunks, None)
            yield chunk

    with ThreadPoolExecutor(1) as thread:
        yield one_behind()
