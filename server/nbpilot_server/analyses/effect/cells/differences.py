# %% single
spans = time - time[after].min()
# %% binned
spans = (time - time[after].min()) // slot[width]
# %%


def contrast(term, rows=slice(None), covariates=Z):
    """The outcome, `term`, and what is held equal: the group, the period and the covariates."""
    parts = [y, term.rename(slot[name]), group, covariates]
    table = pd.concat([part[rows] for part in parts] + [pd.get_dummies(spans[rows])], axis=1)
    table = table.astype(float)
    # %% absorbed
    table -= table.groupby(members).transform("mean").to_numpy()  # each unit has its own level
    # %%
    return table.iloc[:, 0], table.iloc[:, [1]], table.iloc[:, 2:]
