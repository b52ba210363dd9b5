column, step = np.divmod(np.arange(history.shape[1] * HORIZON), HORIZON)
# %% together
when = times[len(history) + step]
# %% staggered
when = times[len(history) + step - behind.to_numpy()[column]]
# %%
forecast = pd.DataFrame(slot[written])
forecast = forecast.assign(**{name: bound[step, column] for name, bound in bounds.items()})
totals = pd.DataFrame({name: bound[-1] for name, bound in bounds.items()})
# %% mean
totals /= HORIZON
# %% overall
all_series = forecast.head(HORIZON).assign(
    **{name: bound[:-1, -1] for name, bound in bounds.items()}
)
# %% series
labels = slot[labels].loc[history.columns].reset_index(drop=True)
forecast = labels.iloc[column].reset_index(drop=True).join(forecast)
by_series = labels.join(totals)
order = totals["forecast"][parts].abs().nlargest(12).index
ranked, largest = totals.loc[order].set_axis(names[history.columns[order]]), order[:6]
# %%
final = pd.DataFrame({f"final_{name}": bound[-2] for name, bound in bounds.items()})
# %% whole
headline = totals.join(final).tail(1)
opening = pd.DataFrame({name: bound[:-1, -1] for name, bound in bounds.items()}).head(18)
# %% largest
headline = totals.join(final).loc[largest].set_axis(names[history.columns[largest]])
# %%
outlook = {
    "first": bounds["forecast"][0, -1],
    "before": slot[before],
    "last_miss": np.sign(outcome[-1, 0, -1] - expected[-2, 0, -1]) * misses[-1, 0, -1],
    "last_share": outcome[-1, 0, -1] / max(expected[-2, 0, -1], 1e-100),
}
