clear = pairs[(pairs["adjusted p"] < 0.05) & (pairs["strength"].abs() >= 0.1)]
is_twin = clear["strength"].abs() >= slot[twin_strength]  # one all but determines the other
# %% bands
for index, a, b in clear.loc[clear["strength"] > 0.8, ["a", "b"]].itertuples():
    if a in categories and b in numbers:  # the category may be just the number, cut into bands
        spans = sample[b].groupby(sample[a], observed=True).agg(["min", "max"])
        spans = spans.dropna().sort_values("min")
        is_twin[index] |= len(spans) > 2 and spans["min"].gt(spans["max"].shift())[1:].all()
# %%
twins = clear[is_twin].head(20)
# %% strongest
leading = clear[~is_twin].head(slot[most])
# %% varied

# A pair leads only if it brings in a column that no stronger pair has, and is no copy.
seen, chosen = set(), []
copies = set(clear.loc[is_twin, "b"])
for index, a, b in clear[["a", "b"]].itertuples():
    if {a, b} - seen and not {a, b} & copies:
        chosen.append(index)
        seen |= {a, b}
leading = clear.loc[chosen].head(slot[most])
# %% bands
level = [  # most values are the same in every group, so means tell more than medians
    [a, b]
    for a, b in leading[["a", "b"]].to_numpy()
    if a in categories and b in numbers and data[b].groupby(data[a]).median().nunique() == 1
]
