errors = pd.DataFrame({"predicted": blended, "error": y_checked - blended})
# %% banded
ranges = errors.groupby(np.ceil(slot[bands] * errors["predicted"].rank(pct=True)))
centres, margins = ranges["predicted"].median(), ranges["error"].quantile([0.05, 0.95]).unstack()


def interval(predicted):
    return [predicted + np.interp(predicted, centres, margins[end]) for end in margins]


# %% even
margins = [errors["error"].quantile(0.05, "lower"), errors["error"].quantile(0.95, "higher")]


def interval(predicted):
    return [predicted + margin for margin in margins]


# %%
low, high = interval(predicted)
coverage = pd.Series({"covered": np.mean((low <= y_holdout) & (y_holdout <= high))})
