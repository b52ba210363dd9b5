slot[reading]
slot[variable] = slot[variable].set_index(slot[key])
# %% renamed
slot[variable] = slot[variable].rename(columns=slot[renamed])
