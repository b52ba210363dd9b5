"""The `cohorts` analysis, which has a spec but no steps yet."""

from typing import NoReturn

from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.cohorts.read import amend, read
from nbpilot_server.errors import Unanswerable


def _refuse(*_: object) -> NoReturn:
    raise Unanswerable("`cohorts` has no steps yet.")


ANALYSIS = Analysis(_refuse, _refuse, _refuse, _refuse, read, amend)
