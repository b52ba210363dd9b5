# %% single
spans = time - time[after].min()
# %% binned
spans = (time - time[after].min()) // slot[width]
# %%


def contrast(term, rows, covariates=Z):
    """The coefficient of `term` in `rows`, beside the levels of groups or units, and of periods."""
    parts = [y, term.rename(slot[name]), group, covariates]
    table = pd.concat([part[rows] for part in parts] + [pd.get_dummies(spans[rows])], axis=1)
    table = table.astype(float)
    # %% absorbed
    table -= table.groupby(members).transform("mean").to_numpy()
    # %%
    return regression(table.iloc[:, 0], table.iloc[:, [1]], table.iloc[:, 2:])


everywhere = pd.Series(True, y.index)
found = {slot[method]: contrast(group & after, everywhere)}
# %% raw
found["raw"] = contrast(group & after, everywhere, Z.iloc[:, :1])
# %%
pd.concat(found)
