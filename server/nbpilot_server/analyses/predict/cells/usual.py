from scipy.stats import binom

# %% moving
MOVING = slot[moving]
# %% dates


def as_dates(column):
    if column.infer_objects().dtype.kind in "iuf" and column.count():
        raise ValueError(
            f"Column {column.name!r} had dates, but holds numbers such as {column.max():.0f}. "
            "Convert them first, with pd.to_datetime and their unit."
        )
    return pd.to_datetime(column, errors="coerce", utc=True)


# %%


def symptoms(column, usual):  # each sign of trouble, and which values show it
    # %% dates
    if isinstance(usual, int):  # dates move on, so only early ones are odd
        dates = as_dates(column)
        yield "missing or unreadable", dates.isna()
        yield f"before {usual}", dates.dropna().dt.year < usual
        return
    # %%
    is_label = isinstance(usual, list)
    read = column.astype("string") if is_label else pd.to_numeric(column, "coerce").astype(float)
    yield "missing or unreadable", read.isna()
    read = read.dropna()
    yield f"the same: {read.mode().min()}", read.isin(read.mode()[:1])
    if is_label:
        yield f"new, like {sorted({*read} - {*usual})[:3]}. It had {usual[:3]}", ~read.isin(usual)
    else:
        (low, middle, high), read = usual, read[read != 0]
        change = f"{low:g} to {high:g}. The median was {middle:g}, and is {read.median():g}"
        yield f"far outside {change}", abs(read - middle) > 10 * (high - low)
        yield f"outside {change}", ~read.between(low, high)


def outline(column):  # all that is kept of it: three quantiles or the common labels, and shares
    if column.dtype.kind in "biuf":
        usual = tuple(column[column != 0].astype(float).quantile([0.01, 0.5, 0.99]))
    # %% dates
    elif column.dtype.kind == "M":
        usual = int(np.nan_to_num(column.dt.year.quantile(0.01)))
    # %%
    else:
        usual = [str(label) for label, rows in column.value_counts().items() if rows >= 5]
    return usual, [has.astype(float).mean() for _, has in symptoms(column, usual)]


def doubts(table, outlines):  # a symptom must have 20 times its usual odds, and not by chance
    for name, (usual, shares) in outlines.items():
        for (symptom, has), was in zip(symptoms(table[name], usual), shares, strict=True):
            # %% moving
            was = 1 if name in MOVING and not symptom.startswith(("missing", "far")) else was
            # %%
            is_common = has.sum() > len(has) * max(0.2, 20 * was / (1 + 19 * was))
            if is_common and binom.sf(has.sum() - 1, len(has), was) < 1e-6:
                yield f"Column {name!r}: {has.mean():.0%} ({was:.0%} in training) are {symptom}."
                break


# %% grouped


def one_each(table, key):
    """Rows that share a key are alike, and would count as many witnesses."""
    shuffled = table.sample(min(len(table), 100_000), random_state=SEED)
    return shuffled.drop_duplicates(key) if key in table else shuffled


# %% temporal
# What had moved by the time of the holdout moves by nature.
earlier = {name: outline(train[name]) for name in FEATURES}
MOVING += [name for name in earlier if any(doubts(holdout, {name: earlier[name]}))]
# %% alone
USUAL = {name: outline(column) for name, column in slot[rows][FEATURES].items()}
