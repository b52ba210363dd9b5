from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight

# %% clustered

slot[influence]

# %%


def kaplan_meier(rows):
    """The share still event-free after each time with an event, with a 95% band on its log."""
    km = SurvfuncRight(rows["time"], rows["event"])
    counts = {"at risk": km.n_risk, "events": km.n_events.astype(int)}
    curve = pd.DataFrame(counts | {"share": km.surv_prob}, km.surv_times)
    greenwood = km.surv_prob_se / curve["share"].where(curve["share"] > 0)
    # %% independent
    margin = stats.norm.ppf(0.975) * greenwood
    # %% clustered
    # How much wider the units make the band is found at a dozen times, and interpolated.
    moments = greenwood.dropna().index[:: len(curve) // 12 + 1]
    wider = [margin_of(influence(rows, curve, curve.index <= t)) / greenwood[t] for t in moments]
    margin = greenwood * (np.interp(curve.index, moments, wider) if wider else np.nan)
    # %%
    low, high = curve["share"] * np.exp(-margin), curve["share"] * np.exp(margin)
    return curve.assign(low=low, high=high.clip(upper=1))


def halfway(share):
    """When it falls to a half. If it rests at just a half, the middle of that stretch."""
    reached, passed = share.index[share < 0.5 + 1e-9], share.index[share < 0.5 - 1e-9]
    return (reached.min() + passed.min()) / 2 if len(passed) else reached.min()


def digest(rows, curve):
    shares = curve.loc[:horizon, ["share", "low", "high"]]
    share, low, high = shares.iloc[-1] if len(shares) else (1, np.nan, np.nan)
    is_known = rows["time"].max() >= horizon or share == 0
    return {
        "rows": len(rows),
        "events": rows["event"].sum(),
        "median": halfway(curve["share"]),
        "low": halfway(curve["low"]),
        "high": halfway(curve["high"]),
    } | ({"event-free": share, "free low": low, "free high": high} if is_known else {})


horizon = slot[horizon]  # the time at which `event-free` is read off
parts = {slot[everyone]: followed.sort_values("time")}
# %% groups
parts |= dict(list(parts[slot[everyone]].groupby("group", observed=True)))
# %% clustered
units_worth = {name: worth(rows.index) for name, rows in parts.items()}
# %%
curves = {name: kaplan_meier(rows) for name, rows in parts.items()}
medians = pd.DataFrame([digest(parts[name], curves[name]) for name in parts], list(parts))
medians
