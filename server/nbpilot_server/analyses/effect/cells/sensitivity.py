def robustness(size):
    """The share of what is left of both treatment and outcome that could bias it by `size`."""
    f = size / bias_unit
    return (np.sqrt(f**4 + 4 * f**2) - f**2) / 2


headline = found[slot[method]].iloc[0]
bias_unit = fit.bse.iloc[0] * np.sqrt(fit.df_resid)
sizes = pd.Series({"estimate": abs(headline["value"])})
sizes["interval"] = max(headline["low"], -headline["high"], 0)
sensitivity = pd.DataFrame({"robustness value": robustness(sizes)})
# %% rate
untreated = y.mean() - treated.mean() @ fit.params.head(treated.shape[1])
rates = untreated + np.sign(headline["value"]) * sizes
ratio = (rates / untreated).where(rates.between(0, 1) & (0 < untreated < 1))
ratio = np.maximum(ratio, 1 / ratio)
sensitivity["E-value"] = ratio + np.sqrt(ratio * (ratio - 1))
# %%
sensitivity
