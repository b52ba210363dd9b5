slopes = periods.apply(trend).T.assign(periods=periods.count())
slopes.head(20)
