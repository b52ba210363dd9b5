"""The `survival` analysis, which has a spec but no steps yet."""

from typing import NoReturn

from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.survival.read import amend, read
from nbpilot_server.errors import Unanswerable


def _refuse(*_: object) -> NoReturn:
    raise Unanswerable("`survival` has no steps yet.")


ANALYSIS = Analysis(_refuse, _refuse, _refuse, _refuse, read, amend)
