by_threshold = {}
for THRESHOLD in np.unique(np.quantile(blended[:, POSITIVE], np.linspace(0.01, 0.99, 60))):
    by_threshold[THRESHOLD] = METRICS[slot[metric]](y_checked, blended)
THRESHOLD = float(pd.Series(by_threshold).idxmax())
THRESHOLD
