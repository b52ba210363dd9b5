"""Reads a file's next chunk on another core while this one is worked on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd


@contextmanager
def read_ahead(chunks: Iterator[pd.DataFrame]) -> Iterator[Iterator[pd.DataFrame]]:
    """Leaving waits for the read under way, so the file can then be closed safely."""

    def one_behind() -> Iterator[pd.DataFrame]:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, chunks, None)
            yield chunk

    with ThreadPoolExecutor(1) as thread:
        yield one_behind()
