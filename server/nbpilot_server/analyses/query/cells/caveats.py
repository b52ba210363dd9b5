# %% interval
from scipy import stats

# %% periods
# A period is covered in part if the data's usual spacing leaves room for more of it.
moments = slot[dates].dt.floor(slot[unit]).dropna().drop_duplicates().sort_values()
spacing = moments.diff().quantile(0.9, interpolation="higher")
first, last = measured[slot[time]].min(), measured[slot[time]].max()
ends = [
    (first, slot[first]),
    (last, slot[last]),
]
# %% mean
values = slot[values].dropna()
# %%
caveats = slot[caveats]
caveats
