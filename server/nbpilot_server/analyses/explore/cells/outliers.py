def beyond_quartiles(values):
    """How far each value lies outside the middle half, in interquartile ranges."""
    low, high = values.quantile([0.25, 0.75])
    return (values - values.clip(low, high)).abs() / (high - low if high > low else np.nan)


found = {}
for name in numbers:
    values = data[name].dropna()
    distance = beyond_quartiles(values)
    far = distance > 3
    if far.any() and values.min() >= 0:  # a long tail is ordinary if it vanishes in logarithms
        far &= ~(beyond_quartiles(np.log(values.where(values > 0))) <= 3)
    if far.any():
        row = distance[far].idxmax()
        found[name] = far.sum(), row, values[row], distance[row], values.mean(), values[~far].mean()
headings = ["values", "row", "farthest", "distance", "mean", "mean without"]
outliers = pd.DataFrame.from_dict(found, "index", columns=headings)
outliers = outliers.sort_values("distance", ascending=False, kind="stable").head(10)
outliers if found else print("No value lies that far out.")
