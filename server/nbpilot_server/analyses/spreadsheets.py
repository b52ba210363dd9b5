"""Which text a spreadsheet would run, so that a cell guards its CSV only where it has to."""

import re
from collections.abc import Iterable

from nbpilot_protocols import formulas
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.analyses.render import Source
from nbpilot_server.table import has_unseen_labels, labels

FORMULA = Source(f'r"{formulas.FORMULA}"')


def has_formula(texts: Iterable[object]) -> bool:
    """Whether a spreadsheet would run one of these, and not show it."""
    return any(re.match(formulas.FORMULA, str(text)) for text in texts)


def may_hold_formula(column: ColumnProfile) -> bool:
    return has_unseen_labels(column) or has_formula([column.name, *labels(column)])
