# %% copied
figures = measured.copy()
# %%
slot[statements]
figures.head()
