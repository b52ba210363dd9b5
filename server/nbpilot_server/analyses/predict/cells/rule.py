# %% costs
MISS, ACTION, FALSE_ALARM = slot[miss], slot[action], slot[false_alarm]
# %% break_even
THRESHOLD = (ACTION + FALSE_ALARM) / (MISS + FALSE_ALARM)  # from here up, acting is cheaper
# %% stated
THRESHOLD = slot[threshold]
# %% tuned
cuts = np.unique(np.quantile(blended[:, POSITIVE], np.linspace(0.01, 0.99, 60)))
by_threshold = {}
for THRESHOLD in cuts:
    by_threshold[THRESHOLD] = METRICS[slot[metric]](y_checked, blended)
THRESHOLD = float(pd.Series(by_threshold).idxmax())
# %% capacity
SHARE = slot[share]
# %% capacity_alone
THRESHOLD = float(np.quantile(blended[:, POSITIVE], 1 - SHARE))
# %% capacity_too
LEAST = THRESHOLD
THRESHOLD = max(LEAST, float(np.quantile(blended[:, POSITIVE], 1 - SHARE)))
# %% acts


def acts_on(chance):
    # %% by_threshold
    return chance >= THRESHOLD
    # %% capacity
    place = np.argsort(-chance, kind="stable").argsort()
    # %% capacity_alone
    return place < round(SHARE * len(chance))
    # %% capacity_too
    return (place < round(SHARE * len(chance))) & (chance >= LEAST)


# %%


THRESHOLD
