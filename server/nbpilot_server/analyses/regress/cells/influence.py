# What leaving a row out would do: to all the coefficients (Cook's distance), and to the first.
variance = (residuals**2).sum() / (len(X) - X.shape[1])
influence = pd.DataFrame(
    {
        "leverage": leverage,
        "Cook's distance": (residuals / spare) ** 2 * leverage / X.shape[1] / variance,
        "shift in errors": -pulls[:, 1] * residuals / spare / estimates["error"].iloc[1],
    },
    X.index,
)
influence.iloc[~is_free, 1:] = np.nan
weight = np.fmax(influence["Cook's distance"], influence["shift in errors"].abs())
# Only one row bears on the first coefficient if, without it, the terms would be collinear.
weight[~is_free & (pulls[:, 1] ** 2 > (pulls[:, 1] ** 2).sum() / 2)] = np.inf
influential = weight[weight > 0.5].nlargest(slot[most]).index
pinned = int((~is_free).sum())
