# %% logistic
from scipy.special import expit

# %%
first = slot[first]


def expected(rows, values):
    """The mean fitted outcome of `rows` with the first term set to `values`, and its gradient."""
    rows = rows.copy()
    rows[first] = values
    # %% products
    for name, (one, other) in slot[products].items():
        rows[name] = rows[one] * rows[other]
    # %% linear
    return np.array([(rows @ fit.params).mean(), *rows.mean()])
    # %% logistic
    chance = expit(rows @ fit.params)
    return np.array([chance.mean(), *(chance * (1 - chance) @ rows / len(rows))])
    # %% poisson
    count = np.exp(rows @ fit.params + slot[offset])
    return np.array([count.mean(), *(count @ rows / len(rows))])
    # %%


def with_interval(found):
    """By the delta method."""
    value, error = found[0], np.sqrt(max(found[1:] @ covariance @ found[1:], 0))
    margin = stats.t.ppf(0.975, estimates.loc[first, "df"].min()) * error
    return {"value": value, "low": value - margin, "high": value + margin}


# %% levels
at_reference, settings = expected(X, 0.0), dict(zip(first, np.eye(len(first)), strict=True))
changes = {name: expected(X, settings[name]) - at_reference for name in slot[shown]}
# %% pair
changes = {first[0]: expected(X, X[first[0]].max()) - expected(X, X[first[0]].min())}
# %% amount
nudge = stats.iqr(X[first[0]].unique()) / 1e4
above, below = (expected(X, X[first] + each) for each in (nudge, -nudge))
changes = {first[0]: (above - below) / (2 * nudge)}
# %%
margins = pd.DataFrame({name: with_interval(change) for name, change in changes.items()}).T
