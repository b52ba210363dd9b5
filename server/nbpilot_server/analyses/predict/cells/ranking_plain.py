rows, unseen = pd.concat([train.iloc[checked], holdout]), np.concatenate([blended, predicted])
# %% regression
ranking = slot[named].assign(prediction=unseen, actual=rows[TARGET])
# %% classification
ranking = slot[named].assign(prediction=CLASSES[decide(unseen)], probability=unseen.max(axis=1))
ranking[[f"proba_{each}" for each in CLASSES]], ranking["actual"] = unseen, rows[TARGET]
# %%
ranking["scored_by"] = np.where(rows.index.isin(holdout.index), "holdout", "fold")
ranking = ranking.sort_values(slot[order], ascending=False, kind="stable")
ranking.insert(0, "rank", np.arange(len(ranking)) + 1)
# %% capacity
ranking["act"] = ranking["rank"] <= round(slot[share] * len(ranking))
# %% formulas
sheet = ranking.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet would run it
# %%
slot[sheet].to_csv(slot[file], index=False)
ranking.set_index("rank")[slot[shown]].head(10)
