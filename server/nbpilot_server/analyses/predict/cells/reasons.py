typical, medians = {}, train[slot[amounts]].median().to_dict()
for name in slot[columns]:
    column = train[name]
    if name in slot[ordered]:  # the middle of each quarter
        column = column.dropna() if column.count() > len(column) / 2 else column
        column = column.sort_values().iloc[np.arange(1, 8, 2) * len(column) // 8]
    commonest = column.astype(object).value_counts(dropna=False).head(4)
    typical[name] = (commonest / commonest.sum()).to_dict()
# %% texts
typical |= slot[texts]
# %%


def in_words(name, value):
    if pd.isna(value):
        return f"{name} is empty"
    if name in medians:
        return f"{name} is {short(float(value))} (median {short(medians[name])})"
    return f"{name} is {str(value).removesuffix(' 00:00:00'):.60}"


def reasons(proba, rows):
    """The values that raise each row's odds most, against typical ones in their place."""
    swaps = [(name, *swap) for name in typical for swap in typical[name].items()]
    trials = pd.concat([rows[FEATURES].astype(dict.fromkeys(typical, object))] * (len(swaps) + 1))
    for i, (name, value, _) in enumerate(swaps, start=1):
        trials.iloc[i * len(rows) : (i + 1) * len(rows), FEATURES.index(name)] = value
    chance = proba(trials.reset_index(drop=True))[:, POSITIVE].clip(1e-9, 1 - 1e-9)
    own, *others = np.log(chance / (1 - chance)).reshape(-1, len(rows))
    rises = dict.fromkeys(typical, 0)
    for (name, _, share), other in zip(swaps, others, strict=True):
        rises[name] += share * (own - other)
    words = []
    for i, rise in pd.DataFrame(rises).iterrows():
        leading = rise[rise > max(np.log(1.1), rise.max() / 5)].nlargest(3).index
        words.append([*(in_words(name, rows[name].iloc[i]) for name in leading), "", "", ""][:3])
    return pd.DataFrame(words, rows.index, ["reason 1", "reason 2", "reason 3"])
