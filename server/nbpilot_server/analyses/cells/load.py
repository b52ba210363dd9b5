slot[readings]
# %% stacked
df = pd.concat(slot[variables], ignore_index=True)
# %% renamed
df = slot[variable]
# %%
df.head()
