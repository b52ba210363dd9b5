# What the summary quotes.
listed = slot[pool].loc[answer.index, slot[columns]]
# %% shortened
listed = listed.replace(dict.fromkeys(slot[texts], r"(?s)^(.{120}).+"), r"\1…", regex=True)
# %% ranked
known = listed.dropna(subset=slot[known])
# %% unlabelled
unlabelled = slot[passing].loc[slot[passing][slot[inner]].isna().any(axis=1), listed.columns]
# %%
sizes = slot[sizes]
quoted = slot[quoted]
