from scipy.optimize import brentq

risks = RiskSets(Z, followed["event"])
best = risks.weigh(Z @ beta)


def chance(name, log_ratio):
    """Of events in so one-sided an order, were that the true ratio: a ratio of likelihoods."""
    rest, offset = Z.drop(columns=name), log_ratio * X[name]
    return np.exp(risks.weigh(rest @ newton(rest, offset=offset)[0] + offset) - best)


for name in slot[columns]:
    bound = np.exp(brentq(lambda b, name=name: chance(name, b) - 0.025, -15, 15, xtol=1e-3))
    found = [0, 0, bound] if beta[name] < 0 else [np.inf, bound, np.inf]
    ratios.loc[name, ["hazard ratio", "low", "high", "p"]] = [*found, min(1, 2 * chance(name, 0))]
ratios
