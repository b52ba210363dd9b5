parts = [part for _, part in y.groupby(x, observed=True) if len(part) >= slot[fewest]]
spare = sum(map(len, parts)) - len(parts)
# %% welch
# Welch's ANOVA, which lets each group have its own spread.
sizes, means, variances = np.array([(len(part), part.mean(), part.var()) for part in parts]).T
weights, k = sizes / variances, len(parts)
between = weights @ (means - np.average(means, weights=weights)) ** 2 / (k - 1)
unevenness = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
statistic = between / (1 + 2 * (k - 2) * unevenness)
p = stats.f.sf(statistic, k - 1, 1 / (3 * unevenness))
within = sum(part.var() * (len(part) - 1) for part in parts) / spare
explained = 1 - within / pd.concat(parts).var()  # epsilon squared
# %% ranks
statistic, p = stats.kruskal(*parts)  # Welch's test cannot weigh a group that does not vary
explained = (statistic - len(parts) + 1) / spare
# %%
test = pd.Series({"groups": len(parts), "p": p, "explained": max(0, explained)})
# %% welch_by_units
spare = max(1, len(y) / slot[inflation] - len(parts))
test["p"] = max(test["p"], stats.f.sf(statistic / slot[inflation], len(parts) - 1, spare))
# %% ranks_by_units
test["p"] = stats.chi2.sf(statistic / slot[inflation], len(parts) - 1)
# %%
test.to_frame("value").T
