def greedy_picks(rows, steps=20):
    """Again and again, adds the candidate that most improves the average so far."""
    actual, options = y_checked[rows], [p[rows] for p in out_of_fold.values()]
    total, picks = 0, []
    for step in range(1, steps + 1):
        losses = [row_loss(actual, (total + option) / step).mean() for option in options]
        picks.append(np.argmin(losses))
        total = total + options[picks[-1]]
    return picks


# Choosing on several resamples keeps the weights from chasing noise.
resamples = np.random.default_rng(SEED).integers(len(y_checked), size=(8, slot[rows]))
picks = np.array(list(out_of_fold))[np.concatenate([greedy_picks(rows) for rows in resamples])]
weights = pd.Series(picks).value_counts(normalize=True).loc[lambda share: share >= 0.04]
weights = (weights / weights.sum()).rename("weight")
blended = sum(weight * out_of_fold[name] for name, weight in weights.items())
ladder = leaderboard(out_of_fold | {"blend": blended})[slot[metric]].sort_values(
    ascending=slot[ascending]
)

fig, ax = plt.subplots(figsize=(9, slot[height]))
labels = [
    f"{name} (weight {weights[name]:.0%})" if name in weights else name for name in ladder.index
]
bars = ax.barh(labels, ladder, color=np.where(ladder.index == "blend", "C1", "C0"))
ax.bar_label(bars, fmt="{:,.0f}" if ladder.min() > 1000 else "{:.4g}", padding=3)
ax.set(title="From the baseline to the blend", xlabel=slot[label])
ax.invert_yaxis()
plt.show()
