ranges = data[slot[numbers]].astype(float).agg(["min", "median", "mean", "std", "max"]).T
ranges
