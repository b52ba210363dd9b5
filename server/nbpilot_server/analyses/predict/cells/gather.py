TABLES = slot[tables]
# %% lookups
training = slot[training]
# %% kept
KEPT = {name: training[name][TABLES[name]].copy() for name in slot[kept]}
# %%


def named_tables(given, named):
    """Tables may be given in the order of `TABLES`, or by name."""
    tables = dict(zip(TABLES, given, strict=False)) | named
    if len(given) + len(named) != len(tables.keys() & TABLES.keys()):
        raise ValueError(f"The model takes these tables, each once: {list(TABLES)}.")
    # %% kept
    tables = KEPT | tables
    # %%
    for name, columns in TABLES.items():
        if name not in tables:
            raise ValueError(f"The table {name!r} is missing. The model takes {list(TABLES)}.")
        if absent := [column for column in columns if column not in tables[name]]:
            raise ValueError(f"The table given as {name!r} lacks the columns {absent}.")
    return tables
