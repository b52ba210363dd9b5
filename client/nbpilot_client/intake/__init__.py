"""Works out how to read a data file, and describes the table that results.

A file passes through `source` (what it is), `formats` (its cells), `columns` (what they hold),
`load` (the code, which is run) and `describe` (the profile).

A big file (`size`) takes the same path with the rows that `skim` and `evidence` keep. Its code runs
chunk by chunk (`chunked`) into a `spool` on disk, and `sampling` makes that code draw a sample.
"""

from nbpilot_client.intake.ahead import STOP
from nbpilot_client.intake.errors import IntakeError
from nbpilot_client.intake.like import chunks_like, read_like
from nbpilot_client.intake.profiles import profile_file, profile_files

__all__ = ["STOP", "IntakeError", "chunks_like", "profile_file", "profile_files", "read_like"]
