def outcome_under(arm):
    """What that group's own regression expects of each row, plus its weighted miss (AIPW)."""
    inside = comparable & (arms == arm)
    slopes = np.linalg.lstsq(Z[inside], y[inside], rcond=1e-9)[0]
    expected = Z.to_numpy() @ slopes
    return (expected + inside * weight * (y - expected))[comparable]


outcomes = pd.DataFrame({arm: outcome_under(arm) for arm in chances})
gains = outcomes.iloc[:, 1:].sub(outcomes[0], axis=0).set_axis(treated.columns, axis=1)
scores = (gains - gains.mean()) / len(gains)
# %% units
scores = scores.groupby(units).sum()
# %%
# Each group has a regression of its own, so the smallest sets the degrees of freedom.
size = overlap["comparable"].min()
freedom = slot[freedom]
error = np.sqrt((scores**2).sum() * size / (size - Z.shape[1]))
found["doubly robust"] = intervals(gains.mean(), error, freedom)
