count = treated.shape[1]
both = pd.concat({"textbook": textbook(fit, count), "robust": robust(fit, count)})
# Unequal variances matter only where they go with a row's weight in the estimate.
bread = np.asarray(fit.normalized_cov_params)[:, :count]
weights, squares = pd.DataFrame(fit.model.exog @ bread, y.index), fit.resid**2
together = (weights**2).apply(squares.cov) / (weights**2).std() / squares.std()
unequal = count * stats.chi2.sf(len(y) * (together**2).max(), 1)  # Koenker's p-value
neighbours = (weights[0] * fit.resid).pipe(lambda part: part.cov(part.shift()) / part.var())
