figure, axis = plt.subplots()
# %% means
lines = slot[outcome].groupby([spans, group]).mean().unstack()
axis.plot(lines[True].dropna(), marker="o", markersize=5, label="treated")
axis.plot(
    lines[False].dropna(), marker="s", markersize=5, markerfacecolor="white", label="untreated"
)
expected = lines[False] + (lines[True] - lines[False]).loc[:-1].mean()
axis.plot(expected.loc[-1:].dropna(), "--", color="C0", label="treated, if parallel")
ticks = time.groupby(spans).min().iloc[:: 1 + len(lines) // 6]
axis.set_xticks(ticks.index, periods.astype(str)[ticks].str[:16], rotation=slot[rotation])
axis.axvline(-0.5, color="0.5", linestyle=":")
axis.set(xlabel=slot[period], ylabel=slot[label])
figure.legend(loc="outside upper left", ncols=3)
# %% gaps
shown = slot[shown]
axis.errorbar(shown.index, shown["value"], shown["high"] - shown["value"], fmt="o", markersize=4)
axis.axhline(0, color="0.2", linewidth=0.8)
axis.axvline(-0.5, color="0.5", linestyle=":")
axis.locator_params(axis="x", integer=True)
axis.set(xlabel=slot[since], ylabel=slot[label])
# %% base
axis.plot(-1, 0, "o", color="C0", markerfacecolor="white", markersize=4)
# %%
plt.show()
