def fan(axis, column, ticks):
    """The recent history of one column of `values`, and its forecast."""
    shown = np.arange(max(len(values) - slot[shown], 0), len(values) + HORIZON)
    # %% staggered
    shown = shown - behind.iloc[column]
    # %%
    past, ahead = times[shown[:-HORIZON]], times[shown[-HORIZON:]]
    axis.plot(past, values[-len(past) :, column], color="0.25", linewidth=1, label="history")
    for percent, alpha in {95: 0.15, 80: 0.3}.items():
        low, high = (bounds[f"{end}_{percent}"][:-1, column] for end in ("lower", "upper"))
        # %% bands
        axis.fill_between(
            ahead, low, high, color="C0", alpha=alpha, lw=0, label=f"{percent}% interval"
        )
        # %% bars
        axis.vlines(ahead, low, high, color="C0", alpha=alpha, lw=8, label=f"{percent}% interval")
    # %%
    axis.plot(ahead, bounds["forecast"][:-1, column], slot[line], color="C0", label="forecast")
    axis.yaxis.set_major_formatter("{x:,.10g}")
    # %% dated
    dates = plt.matplotlib.dates
    axis.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=ticks))
    axis.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=slot[offset]))
    # %% numbered
    axis.locator_params(axis="x", integer=True, nbins=ticks)
