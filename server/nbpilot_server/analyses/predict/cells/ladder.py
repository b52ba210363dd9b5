ladder = leaderboard(out_of_fold | {"blend": blended})[slot[metric]]
ladder = ladder.sort_values(ascending=slot[ascending], kind="stable")

fig, ax = plt.subplots(figsize=(9, slot[height]))
labels = [
    f"{name} (weight {weights[name]:.0%})" if name in weights else name for name in ladder.index
]
bars = ax.barh(labels, ladder, color=np.where(ladder.index == "blend", "C1", "C0"))
ax.bar_label(bars, fmt="{:,.0f}" if ladder.min() > 1000 else "{:.4g}", padding=3)
ax.set(title="From the baseline to the blend", xlabel=slot[label])
ax.invert_yaxis()
plt.show()
