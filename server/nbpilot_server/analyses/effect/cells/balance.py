def gap(weight):
    """Of each group's means from the control's, the largest, in standard deviations."""
    columns = Z.iloc[:, 1:]
    means = columns.mul(weight, axis=0).groupby(arms).sum().div(weight.groupby(arms).sum(), axis=0)
    spread = np.sqrt(columns.groupby(arms).var().mean()).clip(lower=1e-9)
    gaps = (means.iloc[1:] - means.iloc[0]) / spread
    return gaps.max().where(gaps.max() > -gaps.min(), gaps.min())


balance = pd.DataFrame({"as they are": gap(pd.Series(1.0, y.index))})
# %% weighted
balance["weighted"] = gap(weight)
# %%
balance
