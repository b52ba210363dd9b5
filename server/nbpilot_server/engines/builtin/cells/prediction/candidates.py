import warnings

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, RidgeCV

# Solvers get a fixed number of passes; cross-validation judges whether that was enough.
warnings.simplefilter("ignore", ConvergenceWarning)


def boosted(**settings):
    shared = {"subsample": 0.8, "subsample_freq": 1, "reg_lambda": 1, "learning_rate": slot[rate]}
    repeatable = {"random_state": SEED, "n_jobs": 1, "force_col_wise": True, "verbose": -1}
    # % if is_regression
    return LGBMRegressor(n_estimators=slot[rounds], **shared | settings, **repeatable)
    # % else
    return LGBMClassifier(n_estimators=slot[rounds], **shared | settings, **repeatable)
    # % endif


# % if is_regression
ridge = RidgeCV(alphas=np.logspace(-3, 3, 13))
# % endif
# % if landmarks
nearness = Nystroem(gamma=0.3, n_components=slot[landmarks], random_state=SEED)
# % endif
candidates = {
    # % for member in members
    slot[member.name]: Candidate(
        make_pipeline(slot[member.steps]),
        # % if member.log
        log=True,
        # % endif
    ),
    # % endfor
}
