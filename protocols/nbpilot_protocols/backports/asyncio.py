import sys

if sys.version_info >= (3, 11):
    from asyncio import TaskGroup, timeout, timeout_at
else:
    from taskgroup import TaskGroup, timeout, timeout_at

__all__ = ["TaskGroup", "timeout", "timeout_at"]
