parts = [part for _, part in y.groupby(x) if len(part) >= slot[fewest]]
spare = sum(map(len, parts)) - len(parts)
# %% welch
result = stats.f_oneway(*parts, equal_var=False)
within = sum(part.var() * (len(part) - 1) for part in parts) / spare
explained = 1 - within / pd.concat(parts).var()  # epsilon squared
# %% ranks
result = stats.kruskal(*parts)  # Welch's test cannot weigh a group that does not vary
explained = (result.statistic - len(parts) + 1) / spare
# %%
test = pd.Series({"groups": len(parts), "p": result.pvalue, "explained": max(0, explained)})
# %% welch_by_units
spare = max(1, len(y) / slot[inflation] - len(parts))
test["p"] = max(test["p"], stats.f.sf(result.statistic / slot[inflation], len(parts) - 1, spare))
# %% ranks_by_units
test["p"] = stats.chi2.sf(result.statistic / slot[inflation], len(parts) - 1)
# %%
test.to_frame("value").T
