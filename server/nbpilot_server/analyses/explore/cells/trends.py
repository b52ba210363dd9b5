means = data[slot[names]].astype(float).groupby(slot[period]).mean()
slopes = means.apply(trend).T.dropna()
slopes["adjusted p"] = (slopes.pop("p") * len(slopes)).clip(upper=1)
trends = slopes.sort_values(["adjusted p", "fit"], ascending=[True, False]).head(8)
