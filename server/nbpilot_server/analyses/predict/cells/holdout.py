from pathlib import Path

# %% regression
predicted = blend.predict(holdout)
y_holdout, guessed = answers(holdout), clone(baseline).fit(X, y).predict(holdout)
# %% classification
predicted = blend.predict_proba(holdout)
y_holdout, guessed = answers(holdout), chances(clone(baseline).fit(X, y), holdout)
# %%
holdout_metrics = measure(y_holdout, predicted)


def with_skill(rows):
    """The metrics, and the share of the baseline's loss that the model removes."""
    left, whole = (row_loss(y_holdout[rows], p[rows]).sum() for p in (predicted, guessed))
    return measure(y_holdout[rows], predicted[rows]) | {"skill": 1 - left / max(whole, 1e-12)}


# %% grouped
# Rows of one group are not independent, so whole groups are resampled.
members = list(holdout.groupby(holdout[GROUP].factorize()[0]).indices.values())
# %% temporal
# Neighbours in time are not independent, so runs of rows are resampled.
order = holdout[TIME].rank(method="first", na_option="top").argsort().to_numpy()
members = np.array_split(order, slot[blocks])
# %% in_blocks
draws = np.random.default_rng(SEED).integers(len(members), size=(slot[resamples], len(members)))
resamples = [np.concatenate([members[i] for i in draw]) for draw in draws]
# %% random
resamples = np.random.default_rng(SEED).integers(len(holdout), size=(slot[resamples], len(holdout)))
# %% uniform
spread = pd.DataFrame(with_skill(rows) for rows in resamples)
# %% varied
spread = pd.DataFrame(with_skill(rows) for rows in resamples if np.ptp(y_holdout[rows]))
# %%
scores = pd.DataFrame({"model": with_skill(slice(None))})
scores[["95% from", "95% to"]] = spread.quantile([0.025, 0.975]).T
# %% few_of_a_class

# Resampling a few rows can claim certainty, so no interval is narrower than Wilson's for a share.
n, m = len(y_holdout), np.unique(y_holdout, return_counts=True)[1].min()
worth = pd.Series(slot[worth])
share, k = scores["model"], 1.96**2 / worth.reindex(scores.index)
centre, half = (share + k / 2) / (1 + k), np.sqrt(k * share * (1 - share) + k**2 / 4) / (1 + k)
scores["95% from"] = np.fmin(scores["95% from"], centre - half)
scores["95% to"] = np.fmax(scores["95% to"], centre + half)

# %%
scores["cross-validated"] = pd.Series(measure(y_checked, blended))
scores["baseline"] = pd.Series(measure(y_holdout, guessed))
Path("results").mkdir(exist_ok=True)
scores.to_csv(slot[file], index_label="metric")
scores.drop("skill").rename(LABELS)
