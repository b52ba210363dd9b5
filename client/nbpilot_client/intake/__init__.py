"""Works out how to read a data file, and describes the table that results.

A file passes through `source` (what it is), `formats` (its cells), `columns` (what they hold),
`load` (the code, which is run) and `describe` (the profile).
"""

from nbpilot_client.intake.errors import IntakeError
from nbpilot_client.intake.like import read_like
from nbpilot_client.intake.profiles import profile_file, profile_files

__all__ = ["IntakeError", "profile_file", "profile_files", "read_like"]
