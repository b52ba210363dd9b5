absent = data.isna()
gaps = absent.mean().loc[lambda share: share > 0].sort_values(ascending=False, kind="stable")
complete_rows = (~absent.any(axis=1)).sum()
worst_gaps = gaps.head(15)
# %% several
together = [name for name in worst_gaps.index[1:] if absent[name].equals(absent[gaps.index[0]])]

shown = 100 * worst_gaps[::-1]
fig, ax = plt.subplots(figsize=(6.5, 1 + 0.25 * len(shown)))
bars = ax.barh(range(len(shown)), shown, tick_label=[f"{name:.24}" for name in shown.index])
ax.bar_label(bars, fmt="{:.3g}%", padding=3)
ax.set(xlabel="missing (% of rows)", ylabel="column", xmargin=0.15)
plt.show()
