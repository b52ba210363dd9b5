figure, axes = plt.subplots(1, slot[panels], squeeze=False)
# %% means
axis = axes[0, 0]
lines = y.groupby([spans, group]).mean().unstack()
for flag, label in {True: "treated", False: "untreated"}.items():
    axis.plot(lines[flag].dropna(), marker=".", label=label)
expected = lines[False] + (lines[True] - lines[False]).loc[:-1].mean()
axis.plot(expected.loc[-1:].dropna(), "--", color="C0", label="treated, if parallel")
ticks = time.groupby(spans).min().iloc[:: 1 + len(lines) // 6]
axis.set_xticks(ticks.index, periods.astype(str)[ticks].str[:16], rotation=slot[rotation])
axis.axvline(-0.5, color="0.5", linestyle=":")
axis.set(title=slot[title], xlabel=slot[period])
axis.legend()
# %% gaps
axis = axes[0, -1]
shown = slot[scale] * trends
axis.errorbar(shown.index, shown["value"], shown["high"] - shown["value"], fmt="o", markersize=4)
axis.axhline(0, color="0.2", linewidth=0.8)
axis.axvline(-0.5, color="0.5", linestyle=":")
axis.locator_params(axis="x", integer=True)
axis.set(title=slot[gaps_title], xlabel=slot[gaps_label])
# %% base
axis.plot(-1, 0, "o", color="C0", markerfacecolor="white", markersize=4)
# %%
plt.show()
