from scipy import stats


@np.errstate(all="ignore")  # a flat series has no p-value
def trend(series):
    """The slope of a straight line. Periods that follow their neighbours count as fewer."""
    series = series.dropna().astype(float)
    time = series.index.astype(slot[kind]).to_numpy()  # an empty period still takes up its time
    if len(series) < slot[fewest]:
        return pd.Series(np.nan, ["slope", "low", "high", "p", "fit"])
    line = stats.linregress(time, series)
    memory = max(0, (series - line.slope * time).autocorr())
    free = max(1, len(series) * (1 - memory) / (1 + memory) - 2)
    error = line.stderr * np.sqrt((len(series) - 2) / free)
    low, high = line.slope + error * stats.t.ppf([0.025, 0.975], free)
    p = 2 * stats.t.sf(abs(line.slope) / error, free)
    return pd.Series({"slope": line.slope, "low": low, "high": high, "p": p, "fit": line.rvalue**2})
