from pathlib import Path

predicted = blend.predict(holdout)
y_holdout = answers(holdout)
guessed = clone(simple["baseline"]).fit(X, y).predict(prepare(holdout))
holdout_metrics = measure(y_holdout, predicted)


def with_skill(rows):
    """The metrics, and the share of the baseline's loss that the model removes."""
    left, whole = (row_loss(y_holdout[rows], p[rows]).sum() for p in (predicted, guessed))
    return measure(y_holdout[rows], predicted[rows]) | {"skill": 1 - left / max(whole, 1e-12)}


rng = np.random.default_rng(SEED)
# %% grouped
# Rows of one group are not independent, so whole groups are resampled.
members = list(holdout.groupby(holdout[GROUP].factorize()[0]).indices.values())
draws = rng.integers(len(members), size=(slot[resamples], len(members)))
resamples = [np.concatenate([members[i] for i in draw]) for draw in draws]
# %% temporal
# Neighbours in time are not independent, so runs of rows are resampled.
members = np.array_split(
    holdout[TIME].rank(method="first", na_option="top").argsort().to_numpy(), slot[blocks]
)
draws = rng.integers(len(members), size=(slot[resamples], len(members)))
resamples = [np.concatenate([members[i] for i in draw]) for draw in draws]
# %% random
resamples = rng.integers(len(holdout), size=(slot[resamples], len(holdout)))
# %% uniform
spread = pd.DataFrame(with_skill(rows) for rows in resamples)
# %% varied
spread = pd.DataFrame(with_skill(rows) for rows in resamples if np.ptp(y_holdout[rows]))
# %%
scores = pd.DataFrame(
    {
        "model": with_skill(slice(None)),
        "95% from": spread.quantile(0.025),
        "95% to": spread.quantile(0.975),
        "cross-validated": measure(y_checked, blended),
        "baseline": measure(y_holdout, guessed),
    }
).loc[[*METRICS, "skill"]]
Path("results").mkdir(exist_ok=True)
scores.to_csv(slot[file], index_label="metric")
scores
