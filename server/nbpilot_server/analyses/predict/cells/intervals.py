errors = pd.DataFrame({"predicted": blended, "error": y_checked - blended})
# %% banded
# Errors often grow with the prediction, so each range of predictions has its own margins.
ranges = errors.groupby(
    pd.qcut(errors["predicted"].rank(method="first"), slot[bands], labels=False)
)
centres = ranges["predicted"].median().to_numpy()
margins = [ranges["error"].quantile(share).to_numpy() for share in (0.05, 0.95)]


def interval(predicted):
    return [predicted + np.interp(predicted, centres, margin) for margin in margins]


# %% even
margins = [errors["error"].quantile(0.05, "lower"), errors["error"].quantile(0.95, "higher")]


def interval(predicted):
    return [predicted + margin for margin in margins]


# %%


low, high = interval(predicted)
is_covered = (low <= y_holdout) & (y_holdout <= high)
coverage = pd.Series({"covered": is_covered.mean(), "median width": np.median(high - low)})
coverage.to_frame("holdout")
