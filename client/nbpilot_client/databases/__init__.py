"""Brings tables of a database into a run, as Parquet snapshots that need the database no more.

`address` says which database is meant, and `engines` open it read-only. `choosing` picks tables
from its `catalog`, by the problem's `mentions`. `fetching` streams each into a `snapshot`, and
`profiling` describes those, and checks the keys that are to join them.
"""
