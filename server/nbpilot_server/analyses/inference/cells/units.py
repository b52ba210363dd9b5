units = pd.Series(slot[column].factorize()[0], data.index)
# %% gaps
units[units < 0] = -1 - np.arange((units < 0).sum())  # a row with no unit is a unit of its own
