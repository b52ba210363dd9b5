ranges = data[slot[numbers]].astype(float).agg(["min", "median", "std", "max"]).T
ranges.set_axis(["lowest", "median", "standard deviation", "highest"], axis=1)
