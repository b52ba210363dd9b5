# A period without rows has counts and totals of zero.
periods = pd.period_range(measured[slot[time]].min(), measured[slot[time]].max())
zeros = pd.DataFrame({slot[time]: periods})
# %% series
zeros = zeros.merge(measured[slot[series]].drop_duplicates(), how="cross")
# %%
zeros[slot[zeros]] = 0
figures = pd.concat([measured, zeros]).drop_duplicates(slot[keys])
figures = figures.sort_values(slot[keys], ignore_index=True)
