"""Works out how to read a data file, and describes the table that results.

A file passes through `files` (what it is), `formats` (its cells), `columns` (what they hold),
`load` (the code, which is run) and `profiling` (what the table is like).

A big file (`size`) takes the same path with the few rows that `formats.skim` keeps. Its code then
runs in `chunks`, into a spool on disk, and `profiling.sampling` makes that code draw a sample.
"""

from nbpilot_client.intake.chunks.ahead import STOP
from nbpilot_client.intake.errors import IntakeError
from nbpilot_client.intake.formats.workbook import sheet_names
from nbpilot_client.intake.like import chunks_like, read_like
from nbpilot_client.intake.profiling.profiles import profile_file, profile_files

__all__ = [
    "STOP",
    "IntakeError",
    "chunks_like",
    "profile_file",
    "profile_files",
    "read_like",
    "sheet_names",
]
