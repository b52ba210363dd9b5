squares = X[slot[amounts]].apply(lambda column: ((column - column.mean()) / column.std()) ** 2)
# %% whole
found[slot[method]] = regression(y, treated, pd.concat([Z, squares], axis=1))
# %% sampled
rows = y.sample(slot[most], random_state=SEED).index
others = pd.concat([Z.loc[rows], squares.loc[rows]], axis=1)
found[slot[method]] = regression(y[rows], treated.loc[rows], others)
