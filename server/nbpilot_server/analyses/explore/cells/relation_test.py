from scipy import stats

rho, p = stats.spearmanr(x, y)
# % if resamples
draws = np.random.default_rng(SEED).integers(len(x), size=(slot[resamples], len(x)))
resampled = [stats.spearmanr(x.iloc[drawn], y.iloc[drawn]).statistic for drawn in draws]
low, high = np.nanquantile(resampled, [0.025, 0.975])
# % else
margin = 1.96 * np.sqrt((1 + rho**2 / 2) / (len(x) - 3))  # Bonett and Wright
low, high = np.tanh(np.arctanh(np.clip(rho, -0.999999, 0.999999)) + np.array([-margin, margin]))
# % endif
line = stats.linregress(x, y)
# Bands of x also catch a curve that rises and falls, which a correlation misses.
within = y.rank() - y.rank().groupby(bands).transform("mean")
unexplained = (within**2).sum() / (len(y) - bands.nunique()) / y.rank().var()
slot[answer] = pd.Series({"Spearman": rho, "low": low, "high": high, "p": p})
slot[answer]["Pearson"], slot[answer]["slope"] = line.rvalue, line.slope
slot[answer]["by bands"] = np.sqrt(max(0, 1 - unexplained))
slot[answer].to_frame("value").T
