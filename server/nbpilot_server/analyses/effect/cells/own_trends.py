# %% common
shifting = pd.concat([Z, Z.mul(after, axis=0)], axis=1)
found[slot[method]] = regression(*contrast(group & after, covariates=shifting))
# %% staggered
shifting = pd.concat([Z, Z.mul(time / time.max(), axis=0)], axis=1)
found[slot[method]] = imputed(is_treated, ~is_treated, shifting)
