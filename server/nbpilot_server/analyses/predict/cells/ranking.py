# %% folds
def fold_model(k):
    return lambda rows: sum(w * chances(fitted[n][k], prepare(rows)) for n, w in weights.items())


by_fold = {f"fold {k + 1}": (fold_model(k), train.iloc[fold[1]]) for k, fold in enumerate(folds)}
ranking = ranked(by_fold | {"holdout": (blend.predict_proba, slot[unseen])})
# %% holdout_alone
ranking = ranked({"holdout": (blend.predict_proba, slot[unseen])})
# %%
ranking["actual"] = slot[source][TARGET]
# %% formulas
sheet = ranking.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet would run it
# %%
slot[sheet].to_csv(slot[file], index=False)
ranking.set_index("rank")[slot[shown]].head(10)
