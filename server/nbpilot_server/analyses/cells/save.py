from pathlib import Path

# %% guarded


def save(table, path):
    """A spreadsheet would run text such as "=A1" as a formula, unless a quote comes first."""
    formula = slot[formula]
    header = table.columns.astype(str).str.replace(formula, r"'\1", regex=True)
    table = table.astype({name: "string" for name, of in table.dtypes.items() if of.kind == "O"})
    table.replace(formula, r"'\1", regex=True).to_csv(path, index=False, header=header)


# %%
Path("results").mkdir(exist_ok=True)
slot[calls]
