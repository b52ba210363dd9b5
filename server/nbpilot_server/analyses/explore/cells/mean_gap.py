first, second = parts
test["difference"] = second.mean() - first.mean()
test["low"], test["high"] = stats.ttest_ind(second, first, equal_var=False).confidence_interval()
test["Cohen's d"] = test["difference"] / np.sqrt((first.var() + second.var()) / 2)
test.to_frame("value").T
