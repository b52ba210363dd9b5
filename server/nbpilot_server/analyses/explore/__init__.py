"""What stands out: in one column, between two, or anywhere in the table."""

from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.explore.plan import chapters
from nbpilot_server.analyses.explore.read import amend, read
from nbpilot_server.analyses.explore.resolve import describe, resolve, title

ANALYSIS = Analysis(resolve, describe, title, chapters, read, amend, needs=["scipy"])
