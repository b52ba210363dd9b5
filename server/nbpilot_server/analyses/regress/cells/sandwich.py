# %% robust
# HC2 errors. A row that has a coefficient to itself is given the variance of the others.
variances = np.where(is_free, residuals**2 / spare, (residuals**2).sum() / spare[is_free].sum())
covariance = pulls.T * variances @ pulls
# %% few_rows


def satterthwaite(pull):
    """The degrees of freedom, which are few if few rows carry the coefficient."""
    weights = pull**2 / spare
    own = weights**2 @ (1 - 2 * leverage) + ((Q.T * weights @ Q) ** 2).sum()
    return max(1, (weights @ (1 - leverage)) ** 2 / own) if own > 0 else 1


freedom = [satterthwaite(pull) for pull in pulls.T]
# %% many_rows
freedom = (pulls**2).sum(axis=0) ** 2 / (pulls**4).sum(axis=0)  # the rows that carry each term
# %% many_units
scores = pd.DataFrame(pulls * residuals[:, None]).groupby(units.to_numpy()).sum().to_numpy()
covariance, freedom = scores.T @ scores * len(scores) / (len(scores) - 1), len(scores) - 1
# %% tabulated
estimates = tabulate(fit.params, np.sqrt(np.diag(covariance)), freedom)
# %% few_units
with np.errstate(divide="ignore", invalid="ignore"):  # a unit may have a coefficient to itself
    estimates, covariance = clustered(fit, units)
# %% quasi

# Robust errors are too small in small samples, and quasi-Poisson's if large counts vary most.
scale = spread["dispersion"]
other = tabulate(fit.params, fit.bse * scale**0.5, len(X) - X.shape[1])
# %% separated

# Separated rows leave almost no residuals, and so too small an error.
other, scale = classical, 1
# %% wider
if other["error"].iloc[1] > estimates["error"].iloc[1]:
    covariance = fit.cov_params().to_numpy() * scale
widest = {"value": "first", "error": "max", "low": "min", "high": "max", "p": "max", "df": "min"}
estimates = pd.concat([estimates, other]).groupby(level=0, sort=False).agg(widest)
# %%

# An error of zero is no certainty: the residuals that would have measured it cancel.
unknown = list(X.columns[(estimates["error"] < 1e-6 * classical["error"]) | estimates["p"].isna()])
# %% levels
# Nor can a level that only one unit has be told from that unit.
for term, (reference, own) in slot[categories].items():
    within = units.groupby(data[term], observed=True).nunique()
    unknown += [name for level, name in own.items() if 1 in (within[level], within[reference])]
# %%
estimates.loc[X.columns.isin(unknown), ["error", "low", "high", "p"]] = np.nan
