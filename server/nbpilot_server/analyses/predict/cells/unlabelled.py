# %% given
import warnings

# %% test_file
slot[reading]
# %%
rows = slot[rows]
# %% made
answer = slot[method](rows)
# %% given
with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # they are told below
    answer = slot[method](rows)
doubted = list(model.doubts)
# %% regression
scored = slot[named].assign(prediction=answer)
# %% intervals
scored["lower_90"], scored["upper_90"] = interval(answer)
# %% classification
scored = slot[named].assign(prediction=CLASSES[decide(answer)])
scored[[f"proba_{each}" for each in CLASSES]] = answer
# %% reasons
scored = scored.join(ranked({"final": (model.blend.predict_proba, rows)})[slot[from_list]])
# %% capacity
scored["rank"] = scored["prediction"].rank(method="first", ascending=False).astype(int)
scored["act"] = scored["rank"] <= round(slot[share] * len(rows))
# %% sorted
scored = scored.sort_values("rank")
# %% formulas
sheet = scored.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet would run it
# %%
slot[sheet].to_csv(slot[file], index=False)
slot[variable] = scored
slot[preview]
