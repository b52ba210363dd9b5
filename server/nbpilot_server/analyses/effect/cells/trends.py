# %% common
near = sorted(spans[spans.between(-slot[window], slot[window])].unique())
gaps = [regression(*contrast(group & (spans == span), spans.isin([-1, span]))) for span in near]
# %% staggered
near = sorted(spans[spans.between(-slot[window], slot[window])].unique().astype(int))
gaps = [imputed(spans == span, ~(spans >= min(span, 0))) for span in near]
# %%
trends = pd.concat(gaps).set_axis(pd.Index(near, name="periods since the start")).dropna()
# %% drift
# A steady drift before the start, scaled to what it would add to the estimate if it went on.
reach = spans[after].mean() - spans[~after].mean()
drift = regression(*contrast(group * spans / reach, ~after))
# %% placebo
# The same estimate, as if the treatment had begun earlier than it did.
drift = imputed(spans.between(-slot[lead], -1), ~(spans >= -slot[lead]))
# %%
trends
