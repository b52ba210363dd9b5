slot[code]
predictions = pd.DataFrame({"prediction": saved.predict(slot[variable])})
# % if not is_regression
probabilities = pd.DataFrame(saved.predict_proba(slot[variable]), columns=saved.classes_)
predictions = predictions.join(probabilities.add_prefix("proba_"))
# % endif
# % if identifier
predictions.insert(
    0, slot[identifier], slot[variable][slot[identifier]].to_numpy(), allow_duplicates=True
)
# % endif
predictions.to_csv(slot[file], index=False)
predictions.head()
