found[slot[method]] = regression(y[comparable], treated[comparable], Z[comparable])
