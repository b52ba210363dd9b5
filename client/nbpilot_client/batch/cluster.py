"""The connection to a Dask cluster: the user's, or one on this machine."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import dask
from distributed import Client, LocalCluster

from nbpilot_client.errors import InputError

_LOOPBACK = "127.0.0.1"
# Dask serves pages even without its dashboard, and they would show the logs to any local user.
_NO_PAGES: dict[str, list[str]] = {
    f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")
}


@asynccontextmanager
async def connected(scheduler: str | None, workers: int) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if scheduler is None:
            stack.enter_context(dask.config.set(_NO_PAGES))
            address = await stack.enter_async_context(_local_cluster(workers))
        client = Client(scheduler or address, asynchronous=True, set_as_default=False)
        stack.push_async_callback(client.close)  # Also if it never connects.
        try:
            await client
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"--scheduler: cannot connect to {scheduler}: {error}") from None
        yield client


def _local_cluster(workers: int) -> LocalCluster:
    """Threads suffice, since each job is a process. A scheduler runs any code that it is sent,
    so TLS with a throw-away key keeps other local users out.
    """
    return LocalCluster(
        n_workers=1,
        threads_per_worker=workers,
        processes=False,
        memory_limit=None,
        host=_LOOPBACK,
        security=True,
        dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.ERROR,
        asynchronous=True,
    )
