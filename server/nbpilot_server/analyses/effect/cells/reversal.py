def also_within(column):
    """The headline's row, with the groups of that column held equal as well."""
    rows, others = column.index, pd.get_dummies(column, dummy_na=True, dtype=float)
    return regression(y[rows], treated.loc[rows], pd.concat([Z.loc[rows], others], axis=1)).iloc[0]


strata = slot[source].loc[data.index, slot[strata]]
# %% sampled
strata = strata.sample(slot[most], random_state=SEED)  # enough to show a reversal
# %%
within = pd.DataFrame({name: also_within(column) for name, column in strata.items()}).T
