point = pd.DataFrame({"series": groups, "when": when}).groupby(["series", "when"]).ngroup()
timeline = pd.DataFrame({"series": groups, "when": when}).groupby(point).first()
waits = timeline.groupby("series")["when"].diff()
# %% dates
wait = waits.median() / pd.Timedelta(days=1)
# %% numbers
wait = waits.median()
# %%
clock = {"points": len(timeline), "rows": when.count(), "wait": wait}
clock["longest series"] = timeline["series"].value_counts().max()
clock
