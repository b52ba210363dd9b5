# %% all_but
FEATURES = train.columns.drop(slot[left_out]).tolist()
NUMBERS = slot[amounts].select_dtypes("number").columns.tolist()
# %% other_columns
CATEGORIES = [name for name in FEATURES if name not in NUMBERS]
# %% listed
slot[lists]
FEATURES = slot[all_features]
# %% classification
CLASSES = pd.Index(sorted(class_counts.index))
# %% binary
POSITIVE = CLASSES.get_loc(slot[positive_class])
# %% filled
FILL = {
    name: column.quantile(0.5, "nearest") if column.dtype.kind in "iufM" else column.mode()[0]
    for name, column in train[FEATURES].items()
}
# %% pooled
# A value that few rows have teaches little, and may name someone, so the model never sees it.
COMMON = {}
# %%


def prepare(table):
    """Gives each column its type, in the same way for any rows."""
    # %% filled
    table = table[FEATURES].astype(object)
    table = table.mask(table.isna(), pd.Series(FILL, dtype=object), axis=1)
    # %% numbers
    numbers = table[NUMBERS].apply(pd.to_numeric, errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    # %% categories
    labels = table[CATEGORIES].astype("string").fillna("(missing)")
    # %% codes
    labels = labels.replace(r"\.0$", "", regex=True)  # a gap turns 7 into 7.0
    # %% pooled
    for name, values in COMMON.items():
        labels[name] = labels[name].where(labels[name].isin(values), "(rare)")
    # %% dates
    dates = pd.DataFrame(index=table.index)
    for name in DATES:
        date = pd.to_datetime(table[name], errors="coerce", utc=True).dt
        dates[f"{name} (year)"] = date.year + (date.day_of_year - 1) / 366
        for part in slot[date_parts]:
            dates[f"{name} ({part})"] = getattr(date, part).astype(float)
    # %% texts
    texts = table[TEXTS].astype("string").fillna("")
    texts = texts.apply(lambda text: text.str[:2000])
    # %%
    return pd.concat([slot[prepared]], axis=1)


# %% regression
def answers(table):
    return table[TARGET].to_numpy(float)


# %% classification
def answers(table):
    return CLASSES.get_indexer(table[TARGET])


# %% pooled
for name, column in prepare(train)[slot[pooled]].items():
    COMMON[name] = sorted(column.value_counts().loc[lambda rows: rows >= 5].index)
# %%
X, y = prepare(train), answers(train)
