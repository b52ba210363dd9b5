import statsmodels.api as sm
from scipy.special import expit

matrix, observed = X.to_numpy(), y.to_numpy()


def penalised(params):
    """Firth's log-likelihood, and the outcome and weights of a plain fit that has its slope."""
    link = matrix @ params + slot[offset]
    # %% logistic
    mean, variance = expit(link), np.fmax(expit(link) * expit(-link), 1e-20)
    likelihood = (observed * link - np.logaddexp(0, link)).sum()
    # %% poisson
    mean = variance = np.exp(link.clip(-46, 100))
    likelihood = (observed * link - mean).sum()
    # %%
    Q, R = np.linalg.qr(matrix * np.sqrt(variance)[:, None])
    leverage = (Q**2).sum(axis=1)
    # %% logistic
    outcome, weights = (observed + leverage / 2) / (1 + leverage), 1 + leverage
    # %% poisson
    outcome, weights = observed + leverage / 2, np.ones(len(link))
    # %%
    penalty = np.log(np.abs(np.diag(R)).clip(1e-300)).sum()
    return likelihood + penalty, outcome, weights, mean, variance


def climb(params, free):
    """Moves the `free` coefficients to the top by Newton's method, halving steps that overshoot."""
    part, state = matrix[:, free], penalised(params)
    for _ in range(500):
        height, outcome, weights, mean, variance = state
        slope, step = part.T @ (weights * (outcome - mean)), np.zeros(len(params))
        information = part.T * (weights * variance) @ part
        step[free] = np.linalg.solve(information + np.diag(np.diag(information)) / 1e12, slope)
        if step[free] @ slope < 1e-11:
            break
        step /= max(1, np.abs(matrix @ step).max() / 20)
        while not (state := penalised(params + step))[0] >= height - 1e-9 * abs(height):
            step /= 2
        params = params + step
    return params, state[0]


start = np.zeros(X.shape[1])
# %% poisson
start[0] = np.log(y.mean() / np.mean(np.exp(slot[offset])))
# %%
best, top = climb(start, np.full(len(start), True))
_, outcome, weights, _, _ = penalised(best)
family = slot[family]
fit = sm.GLM(outcome, X, family, offset=slot[glm_offset], var_weights=weights)
with np.errstate(over="ignore"):  # a far-out row's fitted value is simply 0
    fit = fit.fit(best, wls_method="qr")
fit_summary = {"rows": len(X), "coefficients": X.shape[1], "events": int(y.sum())}
pd.DataFrame([fit_summary])
