stand_in = clone(candidates["boosted trees"])
# %% lightgbm
stand_in.pipeline[-1].set_params(n_estimators=slot[rounds], learning_rate=0.12)
# %% sklearn
stand_in.pipeline[-1].set_params(max_iter=slot[rounds], learning_rate=0.12)
# %%


def conclusions(rows):
    model = clone(stand_in).fit(prepare(rows), answers(rows))
    ranking = loss_increase(lambda table: model.predict(prepare(table)), judged, leaders).mean()
    return {
        slot[metric]: METRICS[slot[metric]](answers(judged), model.predict(prepare(judged))),
        "most important": ranking.idxmax(),
        # %% second
        "second": ranking.drop(ranking.idxmax()).idxmax(),
        # %%
    }


stability = pd.DataFrame(
    in_parallel(delayed(conclusions)(rows) for rows in variants.values()), index=list(variants)
)
stability
