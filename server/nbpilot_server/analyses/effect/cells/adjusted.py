found = {slot[method]: slot[errors](fit, treated.shape[1])}
# %% raw
found["raw"] = regression(y, treated, Z.iloc[:, :1])
# %%
pd.concat(found)
