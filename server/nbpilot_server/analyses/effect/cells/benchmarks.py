def share(fit, places):
    """What those columns explain of all that the others leave: their partial R squared."""
    slopes = fit.params.to_numpy()[places]
    inverse = np.asarray(fit.normalized_cov_params)[np.ix_(places, places)]
    explained = slopes @ np.linalg.solve(inverse, slopes)
    return explained / (explained + fit.ssr)


assignment = sm.OLS(treated.iloc[:, 0], fit.model.exog[:, 1:]).fit()
places = slot[places]  # among the columns of `fit`
benchmarks = pd.DataFrame(
    [[share(assignment, np.subtract(at, 1)), share(fit, at)] for at in places.values()],
    index=list(places),
    columns=["of the treatment", "of the outcome"],
)
# Cinelli and Hazlett's bound for a hidden column that is as strong as each of these.
odds = benchmarks / (1 - benchmarks)
on_treatment, on_outcome = odds["of the treatment"].clip(upper=0.999), odds["of the outcome"]
on_outcome = (on_outcome * (1 + on_treatment) / (1 - on_treatment)).clip(upper=1)
benchmarks["largest bias"] = bias_unit * np.sqrt(on_outcome * on_treatment / (1 - on_treatment))
benchmarks.sort_values("largest bias", ascending=False)
