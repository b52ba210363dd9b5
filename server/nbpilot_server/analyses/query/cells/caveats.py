# %% interval
from scipy import stats

# %% periods
# A period is covered in part if the data's usual spacing leaves room for more of it.
moments = slot[dates].dt.floor(slot[unit]).dropna().drop_duplicates().sort_values()
spacing = moments.diff().quantile(0.9, interpolation="higher")
first, last = measured[slot[time]].min(), measured[slot[time]].max()
starts_late = first.start_time <= moments.min() - spacing
ends_early = last.end_time >= moments.max() + spacing
# %% start
starts_late |= first.start_time < pd.Timestamp(slot[start])
# %% stop
ends_early |= last.end_time >= pd.Timestamp(slot[stop])
# %% periods
partial = {str(end) for end, is_cut in [(first, starts_late), (last, ends_early)] if is_cut}
# %% mean
values = slot[values].dropna()
# %%
caveats = slot[caveats]
