y = slot[y]
# %% exposure
offset = np.log(data[slot[exposure]])
