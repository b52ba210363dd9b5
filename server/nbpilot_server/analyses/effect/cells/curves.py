squares = X[slot[amounts]].apply(lambda column: ((column - column.mean()) / column.std()) ** 2)
found[slot[method]] = regression(y, treated, pd.concat([Z, squares], axis=1))
found[slot[method]]
