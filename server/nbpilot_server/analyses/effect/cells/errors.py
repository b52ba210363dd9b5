from scipy import stats


def intervals(value, error, df):
    margin, p = stats.t.ppf(0.975, df) * error, 2 * stats.t.sf((value / error).abs(), df)
    ends = {"low": value - margin, "high": value + margin}
    return pd.DataFrame({"value": value, "error": error, **ends, "p": p, "df": df})


# %% independent
def textbook(fit, count):
    """The first `count` coefficients, with errors that take all rows to vary alike."""
    return intervals(fit.params.head(count), fit.bse.head(count), fit.df_resid)


def robust(fit, count):
    """The first `count` coefficients, with HC2 errors and Bell and McCaffrey's freedom."""
    rows, bread = fit.model.exog, np.asarray(fit.normalized_cov_params)
    spare = np.maximum(1 - np.einsum("ij,ij->i", rows @ bread, rows), 1e-9)  # 1 - leverage
    errors, df = [], []
    for column in bread[:count]:
        weight = (rows @ column) ** 2 / spare
        shared = bread @ (rows.T * weight) @ rows
        errors.append(np.sqrt(weight @ fit.resid**2))
        df.append((weight @ spare) ** 2 / (weight**2 @ (2 * spare - 1) + np.trace(shared @ shared)))
    return intervals(fit.params.head(count), np.array(errors), df)


# %% few
fewest = slot[fewest]  # the units that the comparison hangs on


def by_unit(fit, count):
    """The first `count` coefficients, with errors that are clustered by unit."""
    return clustered(fit, units.loc[fit.resid.index])[0].head(count)


# %% many
fewest = slot[fewest]  # the units that the comparison hangs on


def by_unit(fit, count):
    """The first `count` coefficients, with errors that are clustered by unit."""
    bread = np.asarray(fit.normalized_cov_params)[:, :count]
    scores = pd.DataFrame(fit.model.exog @ bread, fit.resid.index).mul(fit.resid, axis=0)
    variance = (scores.groupby(units).sum() ** 2).sum() * fewest / (fewest - 1)
    return intervals(fit.params.head(count), np.sqrt(variance.to_numpy()), fewest - 1)


# %% lone
def by_unit(fit, count):
    """One group is a single unit, so the error is from how the others stray in the same way."""
    rows = fit.resid.index
    pattern = time[rows].map(pd.Series(fit.model.exog[:, 0], rows)[group].groupby(time).mean())
    pattern -= pattern.groupby(units).transform("mean")
    strays = (pattern * fit.resid).groupby(units).sum() / (pattern**2).groupby(units).sum()
    rest = strays.drop(units[slot[lone]].iloc[0], errors="ignore").dropna()
    error = rest.std() * np.sqrt(1 + 1 / max(len(rest), 1))
    return intervals(fit.params.head(count), error, len(rest) - 1)
