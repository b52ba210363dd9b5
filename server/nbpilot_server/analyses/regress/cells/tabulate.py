from scipy import stats


def tabulate(value, error, df):
    margin, p = stats.t.ppf(0.975, df) * error, 2 * stats.t.sf(np.abs(value) / error, df)
    columns = {"value": value, "error": error, "low": value - margin, "high": value + margin}
    return pd.DataFrame(columns | {"p": p, "df": df})


classical = tabulate(fit.params, fit.bse, df=slot[df])
# %% final
estimates, covariance = classical, fit.cov_params().to_numpy()
