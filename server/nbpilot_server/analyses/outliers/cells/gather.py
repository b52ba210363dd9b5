found = pd.concat([each for each in findings if len(each)] or findings[:1])
found = found.reindex(columns=["kind", "column", "value", "expected", "low", "high", "score"])
found = found.sort_values("score", ascending=False, kind="stable")
kinds = found["kind"].value_counts().to_dict()
is_judged = (usable.notna() | coded | heaped).any(axis=1)
standing = {"judged": is_judged.sum(), "not judged": (~is_judged).sum()}
# %% timed
is_low = found["value"] < found["expected"]
standing["last is low"] = (when[found.index[is_low]] == when.max()).any()
