slopes = periods.apply(trend).T.assign(periods=periods.count())
slopes["first"], slopes["last"] = periods.bfill().iloc[0], periods.ffill().iloc[-1]
slopes["peak"] = periods.max()
slopes.head(20)
