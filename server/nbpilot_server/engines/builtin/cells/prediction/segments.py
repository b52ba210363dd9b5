# % if is_regression
error = pd.Series(np.abs(y_holdout - predicted), index=holdout.index)
# % else
error = pd.Series(decide(predicted) != y_holdout, index=holdout.index, dtype=float)
# % endif
segments = pd.concat(
    {
        name: error.groupby(bands(holdout[name], 4)).agg(["size", "mean", "sem"])
        for name in slot[columns]
    },
    names=["column", "segment"],
)
segments = segments[segments["size"] >= slot[fewest]].sort_values(
    "mean", ascending=False, kind="stable"
)
segments.head(6).set_axis(["rows", slot[label], "standard error"], axis=1)
