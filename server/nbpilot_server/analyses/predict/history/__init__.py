"""Makes the table to predict from, out of tables with many rows for one entity.

`read` and `resolve` settle the question, `layout` how the tables relate, and `calendar` the days.
The steps leave `tables`, `snapshot(tables, as_of)` and the finished `snapshots` in the kernel.
"""

from nbpilot_server.analyses.predict.history.finished import of
from nbpilot_server.analyses.predict.history.history import History, Needed

__all__ = ["History", "Needed", "of"]
