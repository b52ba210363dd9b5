def judge(rows):
    """What the rule does on these rows of the holdout."""
    acted, case = acts_on(predicted[rows, POSITIVE]), y_holdout[rows] == POSITIVE
    hits = np.sum(acted & case)
    figures = {"acted on": acted.sum(), "cases found": hits, "cases": case.sum()}
    figures["share found"] = hits / case.sum() if case.any() else np.nan
    # %% costs
    for name, act in {"by the rule": acted, "on all": True, "on none": False}.items():
        each = np.where(act, ACTION + FALSE_ALARM * ~case, MISS * case)
        figures[f"cost {name}"] = slot[size] * each.mean()
    for name in ("on all", "on none"):
        figures[f"saving {name}"] = figures[f"cost {name}"] - figures["cost by the rule"]
    # %%
    return figures


mixed = np.random.default_rng(SEED).permutation(len(holdout))  # so that chance breaks ties
decision = pd.DataFrame(map(judge, resamples)).quantile([0.025, 0.975]).T
decision.columns = ["95% from", "95% to"]
decision.insert(0, "holdout", pd.Series(judge(mixed)))
decision.to_csv(slot[file], index_label="figure")
decision
