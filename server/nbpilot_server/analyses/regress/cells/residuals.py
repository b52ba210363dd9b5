# %% linear
root, residuals = np.ones(len(X)), fit.resid.to_numpy()
# %% weighted
root, residuals = np.sqrt(fit.model.weights), fit.resid_pearson.to_numpy()
# %%
Q, R = np.linalg.qr(X.to_numpy() * root[:, None])
leverage = (Q**2).sum(axis=1)
pulls = Q @ np.linalg.inv(R).T  # how far each row's residual moves each coefficient
is_free = leverage < 1 - 1e-8  # the other rows have a coefficient to themselves
spare = np.where(is_free, 1 - leverage, np.inf)
