series = periods.iloc[:, 0]
rest = series - slopes["slope"].iloc[0] * series.index.astype("int64")
seasons = rest.groupby(rest.index.strftime(slot[season]))
cycle = {"high": seasons.mean().idxmax(), "low": seasons.mean().idxmin()}
cycle["explained"] = 1 - seasons.var().mean() / rest.var() if rest.std() > 1e-9 else 0
