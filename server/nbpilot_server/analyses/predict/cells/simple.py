# %% workers_need_telling
import os

# %% warnings
import warnings

# %%
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

# %% warnings
# Solvers get a fixed number of passes; cross-validation judges whether that was enough.
warnings.filterwarnings("ignore", slot[warnings])
# %% workers_need_telling
os.environ["PYTHONWARNINGS"] = slot[for_workers]
# %%
threadpool_limits(1)  # the cores go to whole fits, side by side
baseline = slot[baseline]
# %% binary
fitted = {}
# %% regression


def predict_fold(model, fit, check):
    return clone(model).fit(X.iloc[fit], y[fit]).predict(X.iloc[check])


# %% classification


def chances(model, rows):
    """A probability for every class, even one that the model's own rows lacked."""
    proba = np.zeros((len(rows), len(CLASSES)))
    proba[:, model.classes_] = model.predict_proba(rows)
    return proba


def predict_fold(model, fit, check):
    model = clone(model if np.ptp(y[fit]) else baseline).fit(X.iloc[fit], y[fit])
    # %% binary
    return model, chances(model, X.iloc[check])
    # %% multiclass
    return chances(model, X.iloc[check])
    # %%


def cross_validate(models):
    """Each model's predictions for `y_checked`, made without seeing those rows."""
    jobs = (delayed(predict_fold)(model, *fold) for model in models.values() for fold in folds)
    done = iter(Parallel(n_jobs=slot[cores])(jobs))
    # %% binary
    proba = {}
    for name in models:
        fitted[name], proba[name] = zip(*(next(done) for _ in folds), strict=True)
    return {name: np.concatenate(each) for name, each in proba.items()}
    # %% predictions
    return {name: np.concatenate([next(done) for _ in folds]) for name in models}
    # %%


tree = slot[tree](max_leaf_nodes=6, min_samples_leaf=slot[leaf], random_state=SEED)
simple = {"baseline": baseline, "small tree": make_pipeline(encoder(filled), tree)}
out_of_fold = cross_validate(simple)
names = simple["small tree"].fit(X, y)[0].get_feature_names_out()
# %% regression
print(export_text(tree, feature_names=[name.partition("__")[2] for name in names]))
# %% classification
names = [name.partition("__")[2] for name in names]
print(export_text(tree, feature_names=names, class_names=CLASSES[tree.classes_], show_weights=True))
