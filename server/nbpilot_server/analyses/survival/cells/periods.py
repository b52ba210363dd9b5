middle = event_times[event_times < event_times.max()].quantile(0.5, interpolation="lower")
halves = {"early": followed["time"] <= middle, "late": followed["time"] > middle}
periods = {
    name: hazard_ratios(*newton(Z, followed["event"] & rows)).loc[slot[columns]]
    for name, rows in halves.items()
}
periods = pd.concat(periods)[slot[shown]]
periods
