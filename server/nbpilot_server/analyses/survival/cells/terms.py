# A column is kept if it varies among the rows at risk, and the others do not imply it.
at_risk = X.loc[followed["time"] >= overview["first"], slot[order]]
related = at_risk.corr().fillna(0).to_numpy()
ranks = [np.linalg.matrix_rank(related[: k + 1, : k + 1], 1e-10) for k in range(len(related))]
usable = pd.DataFrame({"spread": at_risk.std(), "kept": np.diff(ranks, prepend=0) > 0})
X = X.drop(columns=usable.index[~usable["kept"]])
# %% small

# A fit may run away where a level has no events, the terms give the time away, or one has outliers.
at_events = pd.concat([X, followed["time"]], axis=1)[followed["event"]]
is_tame = np.linalg.eigvalsh(at_events.corr("spearman").fillna(0))[0] > 0.03 and all(
    np.ptp(values) < 20 * stats.iqr(values) for values in map(np.unique, X.to_numpy().T)
)
