actual = train[TARGET].astype(float)
skewness = pd.Series({"raw": actual.skew()})
if actual.min() > 0:
    skewness["log"] = np.log(actual).skew()

fig, ax = plt.subplots(figsize=(9, 2.8))
ax.hist(actual, bins=min(50, actual.nunique()), edgecolor="white")
ax.axvline(actual.median(), color="C1", label="median")
ax.set(title=f"Distribution of {TARGET}", xlabel=TARGET, ylabel="training rows")
ax.legend()
plt.show()
