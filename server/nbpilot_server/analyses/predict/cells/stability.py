# %% whole
base, judged = (train.iloc[rows] for rows in folds[-1])
# %% sampled
fit, check = folds[-1]
base = train.iloc[fit].sample(min(len(fit), slot[rows]), random_state=SEED)
judged = train.iloc[check].sample(min(len(check), slot[judged]), random_state=SEED)
# %%
variants = [base.sample(frac=1, replace=True, random_state=SEED + i) for i in slot[resamples]]
# %% regression
variants += [base[base[TARGET].between(*base[TARGET].quantile([0.01, 0.99]))]]  # no extremes
# %% gaps
variants += [base[base.count(axis=1).rank(method="max", pct=True) > 0.25]]  # nor the gappiest rows
# %%
quick = [FunctionTransformer(prepare), slot[encoder], slot[quick]]


def conclusions(rows):
    # %% regression
    predict = clone(make_pipeline(*quick)).fit(rows, answers(rows)).predict
    # %% classification
    model = clone(make_pipeline(*quick) if rows[TARGET].nunique() > 1 else baseline)
    model.fit(rows, answers(rows))

    def predict(table):
        return chances(model, table)

    # %%
    rises = loss_increase(predict, judged, importance.index[: slot[leaders]]).mean()
    return measure(answers(judged), predict(judged)) | {"most important": rises.idxmax()}


stability = pd.DataFrame(map(conclusions, variants), columns=[slot[metric], "most important"])
