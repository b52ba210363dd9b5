# For each table: its dates, and the columns that must be numbers.
TYPES = slot[types]


def typed(name, table):
    """A plain `read_csv` leaves dates as text."""
    table, (dates, numbers) = table.reset_index(drop=True), TYPES[name]
    for column in dates:
        # %% optional
        table[column] = table.get(column, pd.NaT)
        # %%
        if table[column].infer_objects().dtype.kind in "iuf":
            table[column] = as_dates(table[column])  # which lets only an empty one pass
        elif table[column].dtype.kind != "M":
            read = pd.to_datetime(table[column], errors="coerce", format="ISO8601")
            if len(odd := table[column][read.isna()].dropna()):
                raise ValueError(
                    f"Column {column!r} of {name!r} has {odd.iloc[0]!r}, which is no date like "
                    "2024-06-30. Convert it first, with pd.to_datetime and its format."
                )
            table[column] = read
    for column in numbers:
        read = pd.to_numeric(table[column], errors="coerce")
        if len(odd := table[column][read.isna()].dropna()):
            raise ValueError(f"Column {column!r} of {name!r} has {odd.iloc[0]!r}, not a number.")
        table[column] = read
    return table
