def robustness(size):
    """The share of what is left of both treatment and outcome that could bias it by `size`."""
    f = size / bias_unit
    return (np.sqrt(f**4 + 4 * f**2) - f**2) / 2


headline = found[slot[method]].iloc[0]
bias_unit = fit.bse.iloc[0] * np.sqrt(fit.df_resid)
sizes = pd.Series({"estimate": abs(headline["value"])})
sizes["interval"] = min(abs(headline["low"]), abs(headline["high"]))
sensitivity = pd.DataFrame({"robustness value": robustness(sizes)})
# %% rate
untreated = y.mean() - treated.mean() @ fit.params.head(treated.shape[1])
ratio = (untreated + np.sign(headline["value"]) * sizes) / untreated
ratio = np.maximum(ratio, 1 / ratio).where((ratio > 0) & (untreated > 0))
sensitivity["E-value"] = ratio + np.sqrt(ratio * (ratio - 1))
# %%
sensitivity
