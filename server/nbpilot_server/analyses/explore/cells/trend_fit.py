slot[answer] = slot[periods].apply(trend).T
slot[answer]["periods"] = slot[periods].count()
# % if season
series = slot[periods].iloc[:, 0]
rest = (series - slot[answer]["slope"].iloc[0] * np.arange(len(series))).dropna()
seasons = rest.groupby(rest.index.slot[season]())
slot[cycle] = {"high": seasons.mean().idxmax(), "low": seasons.mean().idxmin()}
slot[cycle]["explained"] = 1 - seasons.var().mean() / rest.var() if rest.std() > 1e-9 else 0
# % endif
slot[answer]
