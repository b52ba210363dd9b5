# Newcombe's interval, made from the two Wilson intervals.
first, second = groups.sort_index().itertuples()
test["difference"] = second.share - first.share
test["low"] = test["difference"] - np.hypot(second.share - second.low, first.high - first.share)
test["high"] = test["difference"] + np.hypot(second.high - second.share, first.share - first.low)
test.to_frame("value").T
