stand_in = clone(candidates["boosted trees"])
# % if has_lightgbm
stand_in.pipeline[-1].set_params(n_estimators=slot[rounds], learning_rate=0.12)
# % else
stand_in.pipeline[-1].set_params(max_iter=slot[rounds], learning_rate=0.12)
# % endif


def conclusions(rows):
    model = clone(stand_in).fit(prepare(rows), answers(rows))
    ranking = loss_increase(lambda table: model.predict(prepare(table)), judged, leaders).mean()
    return {
        slot[metric]: METRICS[slot[metric]](answers(judged), model.predict(prepare(judged))),
        "most important": ranking.idxmax(),
        # % if leaders > 2
        "second": ranking.drop(ranking.idxmax()).idxmax(),
        # % endif
    }


stability = pd.DataFrame(
    in_parallel(delayed(conclusions)(rows) for rows in variants.values()), index=list(variants)
)
stability
