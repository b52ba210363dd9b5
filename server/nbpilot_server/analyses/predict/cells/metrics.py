from sklearn.metrics import (
    f1_score,
    mean_absolute_error,
    precision_score,
    r2_score,
    recall_score,
    roc_auc_score,
    root_mean_squared_error,
)

# %% binary
THRESHOLD = 0.5


def decide(proba):
    return np.where(proba[:, POSITIVE] >= THRESHOLD, POSITIVE, 1 - POSITIVE)


# %% multiclass


def decide(proba):
    return proba.argmax(axis=1)


# %% classification
def row_loss(actual, proba):
    return -np.log(proba[np.arange(len(actual)), actual].clip(1e-4))


def log_loss(actual, proba):
    return row_loss(actual, proba).mean()


def accuracy(actual, proba):
    return np.mean(decide(proba) == actual)


# %% binary_roc_auc
def roc_auc(actual, proba):
    return roc_auc_score(actual == POSITIVE, proba[:, POSITIVE])


# %% multiclass_roc_auc
def roc_auc(actual, proba):
    """Each class against the rest, from the ranks of its rows; the mean over the classes."""
    own_rank = pd.DataFrame(proba).rank().to_numpy()[np.arange(len(actual)), actual]
    ranks = pd.Series(own_rank).groupby(actual)
    return ((ranks.mean() - (ranks.size() + 1) / 2) / (len(actual) - ranks.size())).mean()


# %% balanced_accuracy
def balanced_accuracy(actual, proba):
    return pd.Series(decide(proba) == actual).groupby(actual).mean().mean()


# %% f1
def on_decisions(metric):
    options = slot[options]
    return lambda actual, proba: metric(actual, decide(proba), **options)


# %% squared


def row_loss(actual, predicted):
    return (actual - predicted) ** 2


# %% absolute


def row_loss(actual, predicted):
    return np.abs(actual - predicted)


# %% relative


def row_loss(actual, predicted):
    return np.abs(actual - predicted) / np.where(actual == 0, np.inf, np.abs(actual))


# %% mape
def mape(actual, predicted):
    return np.mean(np.abs(1 - predicted[actual != 0] / actual[actual != 0]))


# %%
METRICS = slot[functions]
LABELS = slot[labels]


def measure(actual, predicted):
    return {name: float(metric(actual, predicted)) for name, metric in METRICS.items()}


# %% temporal
# Each period is checked by a model that has seen only the periods before it.
fold = ((train[TIME].rank(method="min", na_option="top") - 1) * slot[periods] // len(y)).to_numpy()
folds = [(np.flatnonzero(fold < k), np.flatnonzero(fold == k)) for k in np.unique(fold)[1:]]
# %% by_date
# Each date is checked by a model that has seen only the dates before it.
fold = train[TIME].rank(method="dense", na_option="top").to_numpy()
latest = np.unique(fold)[1:][-slot[count] :]
folds = [(np.flatnonzero(fold < k), np.flatnonzero(fold == k)) for k in latest]
# %% grouped
# Whole groups are dealt out at random.
groups, distinct = train[GROUP].factorize(use_na_sentinel=False)
fold = np.random.default_rng(SEED).permutation(len(distinct))[groups] % slot[count]
folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
# %% random
fold = np.lexsort((np.random.default_rng(SEED).random(len(y)), y)).argsort() % slot[count]
folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(slot[count])]
# %%
checked = np.concatenate([check for _, check in folds])
y_checked = y[checked]
