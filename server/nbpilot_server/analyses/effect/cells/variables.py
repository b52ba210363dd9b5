y = slot[outcome].astype(float)
treated = pd.DataFrame(slot[treated], dtype=float)
# %% groups
labels = slot[labels]
arms = (treated @ np.arange(1, len(labels))).astype(int)  # 0 is the control
groups = y.groupby(arms).agg(rows="size", mean="mean", sd="std")
# %% dose
pd.concat([treated, y], axis=1).describe().T
