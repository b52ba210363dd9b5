columns = slot[columns]
data = slot[rows][columns].dropna(subset=slot[needed])
# %% typed
data = data.astype(slot[types])
# %%
sample = {"selected": len(slot[rows]), "used": len(data), "distinct": data.nunique().to_dict()}
levels = {
    name: list(data[name].value_counts().sort_index().items())
    for name in slot[counted]
    if sample["distinct"][name] <= slot[most]
}
