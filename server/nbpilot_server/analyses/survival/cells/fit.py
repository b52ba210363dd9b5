fit = Cox(X, followed["time"], followed["event"])
ratios = hazard_ratios(fit)
# %% adjusted
alone = Cox(X[slot[columns]], followed["time"], followed["event"])
ratios["unadjusted"] = hazard_ratios(alone)["hazard ratio"]
# %%
ratios
