parts = [part for _, part in y.groupby(x) if len(part) >= slot[fewest]]
# % if is_welch
result = stats.f_oneway(*parts, equal_var=False)
# % else
result = stats.kruskal(*parts)
# % endif
slot[test] = pd.Series({"groups": len(parts), "p": result.pvalue})
# % if is_welch and is_pair
high, low = sorted(parts, key=pd.Series.mean, reverse=True)
slot[test]["gap"] = high.mean() - low.mean()
interval = stats.ttest_ind(high, low, equal_var=False).confidence_interval()
slot[test]["low"], slot[test]["high"] = interval
slot[test]["Cohen's d"] = slot[test]["gap"] / np.sqrt((high.var() + low.var()) / 2)
# % endif
# % if is_welch
pooled = pd.concat(parts)
within = sum(part.var() * (len(part) - 1) for part in parts) / (len(pooled) - len(parts))
slot[test]["explained"] = max(0, 1 - within / pooled.var())  # epsilon squared
# % else
spare = sum(map(len, parts)) - len(parts)
slot[test]["explained"] = max(0, (result.statistic - len(parts) + 1) / spare)  # of the ranks
# % endif
slot[test].to_frame("value").T
