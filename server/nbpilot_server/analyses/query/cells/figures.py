# %% copied
figures = measured.copy()
# %%
slot[statements]
