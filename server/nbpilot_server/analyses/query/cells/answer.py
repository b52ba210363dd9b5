# %% rounded
def rounded(values):
    """Noise in the last digits must not break a tie or cross a threshold."""
    return values.map("{:.12g}".format).astype(float)


# %% having
passing = slot[pool][slot[test]]
# %% limit
ranked = slot[passing].dropna(subset=slot[known])
place = slot[score].rank(method="min", ascending=slot[ascending])
# %%
answer = slot[answer]
# %% narrowed
answer = answer[slot[columns]]
# %% cross
cross_table = answer.set_index(slot[keys])[slot[figures]].unstack(slot[arguments])
# %%
slot[shown]
