# %% whole
# `df` is only a sample, so the columns that the question needs are read again, from all rows.
needed = slot[needed]
chunks = (chunk for file in slot[files] for chunk in file)
whole = pd.concat((slot[chunk][needed] for chunk in chunks), ignore_index=True)
# %% respelt
spellings = slot[spellings]
respelt = slot[source].astype(dict.fromkeys(spellings, object)).replace(spellings)
# %%
selected = slot[selected]
selection = {"loaded": len(slot[source]), "selected": len(selected)}
remaining = pd.DataFrame({"missing": selected.isna().sum(), "distinct": selected.nunique()})
