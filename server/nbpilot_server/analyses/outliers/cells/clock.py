placed = pd.DataFrame({"series": slot[groups], "when": when})
point = placed.groupby(["series", "when"]).ngroup()
timeline = placed.groupby(point).first()
waits = timeline.groupby("series")["when"].diff().dropna()
# %% dates
wait = waits.median() / pd.Timedelta(days=1)
# %% numbers
wait = waits.median()
# %%
clock = {"points": len(timeline), "rows": when.count(), "wait": wait}
clock["longest series"] = timeline["series"].value_counts().max()
