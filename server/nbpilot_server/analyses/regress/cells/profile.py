from functools import cache

from scipy.optimize import brentq


def profile(name):
    """The interval and p-value from the penalised likelihood, which is far from symmetric."""
    held, latest = np.asarray(X.columns == name), {0: best}
    slopes = (fit.cov_params()[name] / fit.bse[name]).to_numpy()

    @cache
    def drop(errors):
        """How far the likelihood falls so many errors away, as a normal deviate."""
        near = min(latest, key=lambda known: abs(known - errors))
        guesses = latest[near] + (errors - near) * np.array([slopes, slopes * held])
        guess = max(guesses, key=lambda params: penalised(params)[0])
        latest[errors], height = climb(guess, ~held)
        return np.sqrt(2 * max(top - height, 0) / slot[dispersion])

    def end(errors):
        while drop(errors) < 1.96:
            errors *= 1.5
        errors = brentq(lambda each: drop(each) - stats.norm.ppf(0.975), 0, errors, xtol=1e-4)
        return fit.params[name] + errors * fit.bse[name]

    return end(-1), end(1), 2 * stats.norm.sf(drop(-fit.tvalues[name]))


for name in slot[profiled]:
    classical.loc[name, ["low", "high", "p"]] = profile(name)
