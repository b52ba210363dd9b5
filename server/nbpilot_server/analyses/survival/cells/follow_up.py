followed = spans.loc[data.index].copy()
# %% whole
followed["group"] = pd.Categorical([slot[everyone]] * len(followed))
# %% levels
followed["group"] = pd.Categorical(data[slot[group]]).rename_categories(str)
# %% bands
# Thirds, or halves where ties leave no more.
amount = data[slot[group]]
cuts = amount.quantile([1 / 3, 2 / 3], interpolation="lower")
cuts = np.unique(cuts.clip(upper=amount[amount < amount.max()].max()))
band = pd.Series(np.searchsorted(cuts, amount), data.index)
ends = amount.groupby(band).agg(["min", "max"]).to_numpy()
words = ["low", "middle", "high"][:: 3 - len(cuts)]
labels = [f"{word} ({a:g} to {b:g})" for word, (a, b) in zip(words, ends, strict=True)]
followed["group"] = pd.Categorical.from_codes(band, labels)
# %% excess

# A row's event, less what its time at risk leads one to expect: its martingale residual.
at = followed.groupby("time")["event"].agg(["sum", "size"])
hazard = (at["sum"] / at["size"].iloc[::-1].cumsum().iloc[::-1]).cumsum()
excess = followed["event"] - followed["time"].map(hazard)
# %%

event_times = followed.loc[followed["event"], "time"]
overview = {
    "events": len(event_times),
    "event times": event_times.nunique(),
    "first": event_times.min(),
    "last": followed["time"].max(),
    "late": followed.loc[followed["time"] > 0, "time"].quantile(0.9),
    "at zero": (followed["time"] == 0).sum(),
    # %% open
    "open": (~has_ended[data.index]).sum(),
    # %% last_date
    "as of": f"{as_of:%Y-%m-%d}",
    "stray": as_of - dates[dates <= as_of].quantile(0.99) > (as_of - dates.min()) / 4,
    # %%
}
groups = followed.groupby("group", observed=True).agg(
    rows=("time", "size"), events=("event", "sum"), last=("time", "max")
)
