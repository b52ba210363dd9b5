def beyond_quartiles(values):
    """How far each value lies outside the middle half, in interquartile ranges."""
    low, high = values.quantile([0.25, 0.75])
    return (values - values.clip(low, high)).abs() / (high - low if high > low else np.nan)


found, flags, flat, in_tails = {}, [], [], 0
for name in slot[names]:
    values = slot[frame][name].dropna().astype(float)
    distance = beyond_quartiles(values)
    far = distance > 3
    if distance.isna().all():
        flat.append(name)
    if far.any() and values.min() >= 0:  # a long tail is ordinary in logarithms
        is_ordinary = beyond_quartiles(np.log(values.where(values > 0))) <= 3
        in_tails += (far & is_ordinary).sum()
        # %% tails_aside
        far &= ~is_ordinary
    # %%
    is_high = values[far] > values.median()
    flags.append(pd.DataFrame({"score": distance[far], "is high": is_high, "column": name}))
    if far.any():
        row = distance[far].idxmax()
        found[name] = far.sum(), row, values[row], distance[row], values.mean(), values[~far].mean()
flags = pd.concat(flags).sort_values("score", ascending=False, kind="stable")
headings = ["values", "row", "farthest", "distance", "mean", "mean without"]
outliers = pd.DataFrame.from_dict(found, "index", columns=headings)
outliers = outliers.sort_values("distance", ascending=False, kind="stable").head(10)
