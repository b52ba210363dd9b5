returns = over[over["period"] == 1]
# %% by_first_row
earlier, later = np.array_split(returns.index[1:], 2)
parts = {"first": returns.index[:1], "all but the first": returns.index[1:]}
# %% by_start
earlier, later = np.array_split(returns.index, 2)
parts = {}
# %%
parts |= {"earlier": earlier, "later": later}
eras = pd.DataFrame(
    [{"from": over["cohort"][part[0]], **pooled(over.loc[part])} for part in parts.values()],
    index=list(parts),
)
counts = [
    [over["active"][part].sum(), (over["size"] - over["active"])[part].sum()]
    for part in (earlier, later)
]
change = {"p": stats.fisher_exact(counts).pvalue}
