from joblib import parallel_config
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

# One thread for each fit, so that results do not depend on the number of cores.
threadpool_limits(1)


def in_parallel(jobs):
    with parallel_config("loky", inner_max_num_threads=1):
        return Parallel(n_jobs=slot[cores])(jobs)


def predict_fold(candidate, fit, check):
    return clone(candidate).fit(X.iloc[fit], y[fit]).predict(X.iloc[check])


def cross_validate(candidates):
    """Each candidate's predictions for `y_checked`, made without seeing those rows."""
    jobs = [delayed(predict_fold)(each, *fold) for each in candidates.values() for fold in folds]
    done = iter(in_parallel(jobs))
    return {name: np.concatenate([next(done) for _ in folds]) for name in candidates}


def leaderboard(predictions):
    return pd.DataFrame({name: measure(y_checked, p) for name, p in predictions.items()}).T
