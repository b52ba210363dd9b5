def ranked(parts):
    """Each part is a model's `predict_proba`, and rows whose targets that model never saw."""
    listed = pd.concat(
        slot[named].assign(probability=proba(rows)[:, POSITIVE], scored_by=name)
        for name, (proba, rows) in parts.items()
    ).sort_values("probability", ascending=False, kind="stable")
    listed.insert(0, "rank", np.arange(len(listed)) + 1)
    # %% acts
    listed["act"] = acts_on(listed["probability"].to_numpy())
    # %%
    top = listed.index[: slot[most]]
    tops = [(proba, rows[rows.index.isin(top)]) for proba, rows in parts.values()]
    return listed.join(pd.concat(reasons(proba, rows) for proba, rows in tops if len(rows)))
