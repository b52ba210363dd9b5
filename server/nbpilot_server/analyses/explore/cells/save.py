from pathlib import Path

Path("results").mkdir(exist_ok=True)
# %% plain
slot[table].to_csv(slot[file])
# %% quoted
# A spreadsheet would run text such as "=A1" as a formula, unless a quote comes first.
formula = slot[formula]
saved = slot[table].reset_index(allow_duplicates=True).replace(formula, r"'\1", regex=True)
header = saved.columns.astype(str).str.replace(formula, r"'\1", regex=True)
saved.to_csv(slot[file], index=False, header=header)
