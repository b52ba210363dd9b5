from scipy import stats

x, y = slot[x], slot[y]
# %% banded
x = pd.cut(x, [-np.inf, *x.quantile([0.2, 0.4, 0.6, 0.8]).unique(), np.inf])
# %% share
groups = y.groupby(x, observed=True).agg(rows="size", hits="sum", share="mean")
groups[["low", "high"]] = [
    stats.binomtest(hits, size).proportion_ci(method="wilson")
    for hits, size in zip(groups["hits"], groups["rows"], strict=True)
]
# %% mean
groups = y.groupby(x, observed=True).agg(rows="size", median="median", std="std", mean="mean")
margin = stats.t.ppf(0.975, groups["rows"] - 1) * groups["std"] / groups["rows"] ** 0.5
groups["low"], groups["high"] = groups["mean"] - margin, groups["mean"] + margin
# %% clustered
# Rows of one unit are alike, so the intervals are widened by leaving out each unit in turn.
own = y.groupby([x, units], observed=True).agg(["sum", "size"])
rest = own.groupby(level=0, observed=True).transform("sum") - own
left_out = (rest["sum"] / rest["size"]).groupby(level=0, observed=True)
spare = left_out.size() - 1
margin = stats.t.ppf(0.975, spare) * left_out.std(ddof=0) * spare**0.5
groups["low"] = np.minimum(groups["low"], groups[slot[statistic]] - margin)
groups["high"] = np.maximum(groups["high"], groups[slot[statistic]] + margin)
# %% clipped
groups[["low", "high"]] = groups[["low", "high"]].clip(0, 1)
# %%
groups = groups.sort_values(slot[statistic], ascending=False, kind="stable")

# %% ordered
shown = groups.sort_index()
# %% ranked
shown = groups.head(slot[shown])
# %%
places = -np.arange(len(shown))
fig, ax = plt.subplots(figsize=(6.5, 1.4 + 0.25 * len(shown)))
ax.hlines(places, shown["low"], shown["high"])
ax.plot(shown[slot[statistic]], places, "o")
ax.margins(y=0.6 / len(shown))
ax.set_yticks(places, [f"{group!s:.26}" for group in shown.index])
cut = f"The highest {len(shown)} of {len(groups):,}" * (len(groups) > len(shown))
ax.set(xlabel=slot[quantity], ylabel=slot[label], title=cut)
# %% share
ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
# %%
plt.show()
