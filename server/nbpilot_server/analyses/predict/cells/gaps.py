is_missing = train[slot[columns]].isna()
gaps = is_missing.mean().sort_values(ascending=False, kind="stable")

fig, ax = plt.subplots(figsize=(9, slot[height]))
bars = ax.barh(gaps.index[:12], gaps.iloc[:12] * 100)
ax.bar_label(bars, fmt="%.1f%%", padding=3)
ax.set(title="The columns with the most gaps", xlabel="% of training rows")
ax.invert_yaxis()
plt.show()
