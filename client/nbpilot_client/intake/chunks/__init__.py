"""Holds a table that is too large for memory, one chunk at a time."""
