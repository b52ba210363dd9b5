in_order = pd.Series(residuals, X.index)[slot[clock].sort_values().index]
serial = in_order.autocorr()
