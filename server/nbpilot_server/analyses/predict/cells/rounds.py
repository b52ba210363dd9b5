from lightgbm import early_stopping


def best_rounds(candidate, fit, check):
    """Adds trees until they stop helping on the fold's other rows."""
    encode, trees = clone(candidate.pipeline[:-1]), clone(candidate.pipeline[-1])
    # %% skewed
    learned = np.log(y) if candidate.log else y
    learned = (learned - learned.mean()) / learned.std()
    # %% unskewed
    learned = (y - y.mean()) / y.std()
    # %% classification
    learned, check = y, check[np.isin(y[check], y[fit])]
    if not np.ptp(y[fit]) or not len(check):
        return np.nan
    # %%
    encoded = encode.fit_transform(X.iloc[fit], learned[fit])
    watched = [(encode.transform(X.iloc[check]), learned[check])]
    with warnings.catch_warnings():  # what is to replace `eval_set` is only in LightGBM 4.7
        warnings.filterwarnings("ignore", "The argument 'eval_set'")
        trees.fit(
            encoded, learned[fit], eval_set=watched, callbacks=[early_stopping(50, verbose=False)]
        )
    return trees.best_iteration_


boosters = slot[boosters]
tried = slot[tried]
found = in_parallel(delayed(best_rounds)(candidates[n], *fold) for n in boosters for fold in tried)
rounds = pd.DataFrame(np.reshape(found, (len(boosters), -1)), index=boosters).mean(axis=1)
# The models that follow learn from more rows, which bear a few more trees.
rounds = (1.2 * rounds).fillna(0).clip(20, slot[most]).astype(int)
for name in boosters:
    candidates[name].pipeline[-1].set_params(n_estimators=int(rounds[name]))
rounds.to_frame("trees")
