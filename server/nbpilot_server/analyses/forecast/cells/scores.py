tried = np.concatenate([combined[:-1, None], members[:-1]], axis=1)
by_step = np.ma.masked_invalid(abs(tried - actual[:, None])[..., parts]).mean(axis=0)
# Each step counts alike, though far ones had few trials.
errors = by_step.mean(axis=1).filled(np.nan)
errors = pd.DataFrame(errors, ["combination", *PRIOR.index], history.columns)
level = history.iloc[ORIGINS[0] :].abs().mean()
scale = history.diff(slot[lag]).abs().mean()
scores = pd.DataFrame(
    {
        "mean absolute error": errors.mean(axis=1),
        "% of the level": 100 * (errors / level.where(level > 0)).median(axis=1),
        "MASE": (errors / scale.where(scale > 1e-9 * level)).mean(axis=1),
        "weight": pd.Series([1, *weights], errors.index).round(2),
    }
)
scores
