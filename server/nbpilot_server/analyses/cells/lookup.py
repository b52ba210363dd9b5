slot[reading]
# %% gaps
slot[variable] = slot[variable].dropna(subset=slot[key])  # or gaps would match gaps
# %%
slot[variable] = slot[variable].set_index(slot[key])
# %% renamed
slot[variable] = slot[variable].rename(columns=slot[renamed])
