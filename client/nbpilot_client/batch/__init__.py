"""Runs many jobs on a Dask cluster.

The `driver` reads the `jobs`, and keeps a `dispatcher` for each one that is under way. On a worker,
`work` runs the command as a child process, and asks that over a `line` for its orders and files.
"""
