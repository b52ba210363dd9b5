labels = {"value": "coefficient", "error": "std_error", "low": "lower_95", "high": "upper_95"}
coefficients = estimates.drop(columns="df").rename(columns=labels)
# %% ratios
with np.errstate(over="ignore"):
    coefficients.insert(2, slot[measure], np.exp(estimates["value"]))
    coefficients[["lower_95", "upper_95"]] = np.exp(estimates[["low", "high"]])
# %% compared
coefficients["classical_error"] = classical["error"]
# %% aliased
coefficients = coefficients.reindex(slot[order])
# %% references
references = pd.Series(slot[references], dtype=object)
coefficients.insert(0, "reference", references.reindex(coefficients.index, fill_value=""))
# %%
coefficients = coefficients.rename_axis("term")
coefficients
