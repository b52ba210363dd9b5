slot[reading]
predictions = pd.DataFrame({"prediction": saved.predict(slot[variable])})
# %% classification
probabilities = pd.DataFrame(saved.predict_proba(slot[variable]), columns=saved.classes_)
predictions = predictions.join(probabilities.add_prefix("proba_"))
# %% identifier
names = slot[variable][slot[identifier]].to_numpy()
predictions.insert(0, slot[identifier], names, allow_duplicates=True)
# %% formulas
predictions = predictions.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet runs it
# %%
predictions.to_csv(slot[file], index=False)
predictions.head()
