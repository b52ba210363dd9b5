# %% unpaired
unpaired = group.groupby(slot[unit], observed=True).transform("nunique") != group.nunique()
data = data[~unpaired]
# %% crossed
crossed = group.groupby(slot[unit], observed=True).transform("nunique") > 1
data = data[~crossed]
# %% thin
thin = group.map(sizes) < 2
data, group = data[~thin], group[~thin]
