# % if statistic == "share"
from scipy import stats

y = slot[y]
low, high = stats.binomtest(y.sum(), len(y)).proportion_ci(method="wilson")
slot[answer] = pd.Series({"rows": y.sum(), "share": y.mean(), "low": low, "high": high})
# % elif statistic == "mean" and has_interval
from scipy import stats

y = slot[y]
margin = stats.t.ppf(0.975, len(y) - 1) * y.sem()
slot[answer] = y.agg(["mean", "median", "std"])
slot[answer]["low"], slot[answer]["high"] = y.mean() - margin, y.mean() + margin
# % elif statistic == "median" and has_interval
from scipy import stats

y = slot[y]
low, high = stats.quantile_test(y, q=y.median()).confidence_interval()
slot[answer] = pd.Series({"median": y.median(), "low": low, "high": high})
# % else
y = slot[y]
slot[answer] = y.agg([slot[statistic]])
# % endif
slot[answer].to_frame("value").T
