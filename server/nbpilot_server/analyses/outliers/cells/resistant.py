from sklearn.preprocessing import PolynomialFeatures


def resistant(y, X, bending):
    """Least squares on the rows that fit best, with curves in the first `bending` columns.

    Gives the fit and each row's leeway, which grows where the fit is little more than a guess.
    """
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-300)
    straight = np.column_stack([np.ones(len(X)), X])
    curves = PolynomialFeatures((2, 2), include_bias=False).fit_transform(X[:, :bending])
    curved = np.column_stack([straight, curves]) if len(X) > 20 * curves.shape[1] else straight
    best = few = np.random.default_rng(SEED).permutation(len(y))[:5000]
    for design, width in [(straight, 1)] * 4 + [(curved, 1)] * 3 + [(curved, 3)] * 3:
        fit = np.linalg.lstsq(design[best], y[best], rcond=1e-8)[0]
        errors = np.abs(y[few] - design[few] @ fit)
        best = few[errors <= width * np.quantile(errors, 0.75)]
    inverse = np.linalg.pinv(design[best].T @ design[best], rcond=1e-12)
    leverage = ((design @ inverse) * design).sum(axis=1)
    variance = 1 + leverage
    variance[best] = 1 - leverage[best].clip(max=0.9)  # these rows drew the fit towards them
    return design @ fit, np.sqrt(variance + (leverage * len(best) / design.shape[1] / 8) ** 2)
