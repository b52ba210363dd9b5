from scipy.optimize import brentq


def chance(name, beta):
    """Of events in so one-sided an order, were the coefficient `beta`: a ratio of likelihoods."""
    held = Cox(X.drop(columns=name), followed["time"], followed["event"], beta * X[name])
    return np.exp(held.loglik - fit.loglik)


for name in slot[columns]:
    bound = np.exp(brentq(lambda beta, name=name: chance(name, beta) - 0.025, -15, 15, xtol=1e-3))
    found = [0, 0, bound] if fit.beta[name] < 0 else [np.inf, bound, np.inf]
    ratios.loc[name, ["hazard ratio", "low", "high", "p"]] = [*found, min(1, 2 * chance(name, 0))]
ratios
