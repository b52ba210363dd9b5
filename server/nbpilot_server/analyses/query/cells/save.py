# %% guarded
import re

# %%
from pathlib import Path

# %% guarded


def as_text(label):
    """A spreadsheet would take a label such as `=A1` for a formula."""
    is_formula = isinstance(label, str) and re.match(slot[formula], label)
    return f"'{label}" if is_formula else label


saved = answer.copy()
saved[slot[texts]] = answer[slot[texts]].map(as_text)
# %%
Path("results").mkdir(exist_ok=True)
slot[saved].to_csv(slot[path], index=False)
# %% cross
slot[cross].to_csv(slot[cross_path])
