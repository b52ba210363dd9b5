confusion = pd.crosstab(CLASSES[y_holdout], CLASSES[decide(predicted)])
confusion = confusion.reindex(columns=CLASSES, fill_value=0).rename_axis(index="actual")
recall = pd.Series(decide(predicted) == y_holdout).groupby(CLASSES[y_holdout]).mean()
# %% many_classes
recall.nsmallest(12).mul(100).rename_axis("class").to_frame("% of its rows found")
# %% few_classes
confusion.add_prefix("predicted ")
