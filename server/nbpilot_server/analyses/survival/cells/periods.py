middle = event_times[event_times < event_times.max()].quantile(0.5, interpolation="lower")
is_early = followed["time"] <= middle
periods = pd.concat(
    {
        name: hazard_ratios(Cox(X, followed["time"], followed["event"] & rows)).loc[slot[columns]]
        for name, rows in {"early": is_early, "late": ~is_early}.items()
    }
)[["hazard ratio", "low", "high"]]
periods
