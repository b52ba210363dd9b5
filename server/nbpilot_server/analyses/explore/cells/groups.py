# % if has_interval
from scipy import stats

# % endif
x, y = slot[x], slot[y]
# % if statistic == "share"
groups = y.groupby(x).agg(rows="size", hits="sum", share="mean")
groups[["low", "high"]] = [
    stats.binomtest(hits, size).proportion_ci(method="wilson")
    for hits, size in zip(groups["hits"], groups["rows"], strict=True)
]
# % elif statistic == "mean"
groups = y.groupby(x).agg(rows="size", median="median", std="std", mean="mean")
margin = stats.t.ppf(0.975, groups["rows"] - 1) * groups["std"] / groups["rows"] ** 0.5
groups["low"], groups["high"] = groups["mean"] - margin, groups["mean"] + margin
# % elif statistic == "median"
groups = y.groupby(x).agg(rows="size", median="median")
groups[["low", "high"]] = [
    stats.quantile_test(part, q=part.median()).confidence_interval() for _, part in y.groupby(x)
]
# % else
groups = y.groupby(x).agg(["size", slot[statistic]]).rename(columns={"size": "rows"})
# % endif
slot[answer] = groups.sort_values(slot[statistic], ascending=slot[lowest_first], kind="stable")

# % if is_ordered
shown = groups[::-1]
# % else
shown = slot[answer].head(slot[shown])[::-1]
# % endif
places = range(len(shown))
fig, ax = plt.subplots(figsize=(9, 1.4 + 0.25 * len(shown)))
# % if has_interval
ax.hlines(places, shown["low"], shown["high"])
ax.plot(shown[slot[statistic]], places, "o")
ax.margins(y=0.6 / len(shown))
# % else
ax.barh(places, shown[slot[statistic]])
# % endif
ax.set_yticks(places, [f"{group!s:.32}" for group in shown.index])
ax.set(xlabel=slot[quantity], ylabel=slot[label])
ax.set_title(slot[title])
plt.show()
slot[answer].head(slot[shown])
