from scipy import stats

rho, p = stats.spearmanr(x, y)
# %% bootstrap
draws = np.random.default_rng(SEED).integers(len(x), size=(500, len(x)))
resampled = [stats.spearmanr(x.iloc[drawn], y.iloc[drawn]).statistic for drawn in draws]
low, high = np.nanquantile(resampled, [0.025, 0.975])
# %% formula
margin = 1.96 * np.sqrt((1 + rho**2 / 2) / (len(x) - 3))  # Bonett and Wright
low, high = np.tanh(np.arctanh(np.clip(rho, -0.999999, 0.999999)) + np.array([-margin, margin]))
# %% clustered
low, high, p = by_units(lambda x, y: x.corr(y), x.rank(), y.rank())
low, high = max(low, -1), min(high, 1)
# %%
fit = stats.linregress(x, y)
# Bands of x also catch a curve that rises and falls, which a correlation misses.
within = y.rank() - y.rank().groupby(bands, observed=True).transform("mean")
unexplained = (within**2).sum() / (len(y) - bands.nunique()) / y.rank().var()
correlation = pd.Series({"Spearman": rho, "low": low, "high": high, "p": p, "Pearson": fit.rvalue})
correlation["by bands"] = np.sqrt(max(0, 1 - unexplained))
line = pd.Series({"slope": fit.slope, "p": fit.pvalue})
# %% plain
line["low"], line["high"] = fit.slope + fit.stderr * stats.t.ppf([0.025, 0.975], len(x) - 2)
# %% clustered
line["low"], line["high"], line["p"] = by_units(lambda x, y: x.cov(y) / x.var(), x, y)
# %%
pd.concat({"correlation": correlation, "line": line}).to_frame("value").T
