JUDGED = slot[judged]  # each table's key, and the columns to compare with training
USUAL = {
    name: {column: outline(values) for column, values in one_each(tables[name], key)[own].items()}
    for name, (key, own) in JUDGED.items()
}


def column_doubts(name, rows, as_of):
    """Of the last month's rows too, since a unit may have changed only lately."""
    key, views = JUDGED[name][0], [rows]
    # %% dated
    if date := EVENTS.get(name, (key, None))[1]:
        age = (as_of - day(rows[date])).dt.days
        views = [rows[~(age < 0)], rows[age.between(0, 30)].drop(columns=TYPES[name][0])]
    # %%
    views = [one_each(view, key) for view in views]
    for column, usual in USUAL[name].items():
        said = (
            doubt for view in views if column in view for doubt in doubts(view, {column: usual})
        )
        yield from [*said][:1]


def gathered(*given, as_of=None, **named):
    """A row for each who is at risk, and the doubts about the tables."""
    tables, found = named_tables(given, named), []
    # %% optional
    for column in slot[optional]:
        if column not in tables[slot[first]]:
            found.append(f"Column {column!r} is absent, so nobody is taken to have left.")
    # %%
    tables = {name: typed(name, table) for name, table in tables.items()}
    # %% listed
    keys = tables[slot[first]].drop_duplicates()[slot[own_key]].dropna()
    if len(twice := keys[keys.duplicated()]):
        raise ValueError(f"{keys.name!r} repeats, as {twice.iloc[0]} does: give one row for each.")
    tables[slot[first]] = tables[slot[first]].loc[keys.index]
    # %% dated
    if as_of is None:
        raise ValueError('Give the day to look ahead from, as in as_of="2024-09-30".')
    as_of = pd.Timestamp(as_of).tz_localize(None).normalize()
    days = pd.concat([day(tables[name][date]) for name, date in slot[dates]])
    span = f"{days.min().date()} to {days.max().date()}"
    if as_of < days.min():
        raise ValueError(f"{as_of.date()} is before all the data, which runs from {span}.")
    # %%
    rows = snapshot(tables, as_of)
    # %% dated
    if rows.empty:
        raise ValueError(f"Nobody is at risk on {as_of.date()}. The data runs from {span}.")
    # %%
    for name, table in tables.items():
        said = [*column_doubts(name, table, as_of)]
        if name in EVENTS:
            now = history_figures(tables, name, rows[slot[key]], as_of)
            said += history_doubts(name, now, HISTORIES[name])
        found += [f"In {name!r}: {doubt}" for doubt in said]
    return rows, found
