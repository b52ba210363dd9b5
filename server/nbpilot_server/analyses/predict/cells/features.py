# %% numbers
NUMBERS = slot[numbers]
# %% categories
CATEGORIES = slot[categories]
# %% dates
DATES = slot[dates]
# %% texts
TEXTS = slot[texts]
# %%
FEATURES = slot[all_features]
# %% filled
FILL = {
    name: column.quantile(0.5, "nearest") if column.dtype.kind in "iufM" else column.mode()[0]
    for name, column in train[FEATURES].items()
}
# %%


def prepare(table):
    """Gives each column its type, in the same way for any rows."""
    # %% filled
    table = table[FEATURES].astype(object)
    table = table.mask(table.isna(), pd.Series(FILL, dtype=object), axis=1)
    # %%
    columns = {}
    # %% numbers
    for name in NUMBERS:
        number = pd.to_numeric(table[name], errors="coerce").astype(float)
        columns[name] = number.where(np.isfinite(number))
    # %% categories
    for name in CATEGORIES:
        # %% codes
        code = table[name].astype("string").str.removesuffix(".0")  # a gap turns 7 into 7.0
        columns[name] = code.fillna("(missing)")
        # %% labels
        columns[name] = table[name].astype("string").fillna("(missing)")
    # %% dates
    for name in DATES:
        date = pd.to_datetime(table[name], errors="coerce", utc=True).dt
        columns[f"{name} (year)"] = date.year + (date.day_of_year - 1) / 366
        for part in slot[date_parts]:
            columns[f"{name} ({part})"] = getattr(date, part).astype(float)
    # %% texts
    for name in TEXTS:
        columns[name] = table[name].astype("string").fillna("").str[:2000]
    # %%
    return pd.DataFrame(columns)


# %% regression
def answers(table):
    return table[TARGET].to_numpy(float)


# %% classification
CLASSES = pd.Index(sorted(class_counts.index))
# %% binary
POSITIVE = CLASSES.get_loc(slot[positive_class])
# %% classification


def answers(table):
    return CLASSES.get_indexer(table[TARGET])


# %%


X, y = prepare(train), answers(train)
X.shape
