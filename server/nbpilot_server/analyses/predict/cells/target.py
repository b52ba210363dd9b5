actual = train[TARGET].astype(float)
# %% positive
skewness = pd.Series({"raw": actual.skew(), "log": np.log(actual).skew()})
# %% signed
skewness = pd.Series({"raw": actual.skew()})
# %%
actual.plot.hist(bins=slot[bins], edgecolor="white").set(xlabel=slot[label], ylabel="training rows")
plt.show()
