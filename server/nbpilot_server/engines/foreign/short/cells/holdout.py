import warnings

from sklearn.base import clone
from sklearn.metrics import ConfusionMatrixDisplay, PredictionErrorDisplay, get_scorer

warnings.filterwarnings("ignore", "Precision is ill-defined")  # as the baseline's is


def measure(model):
    scores = {name: get_scorer(scorer)(model, *unseen) for name, scorer in SCORERS.items()}
    return {name: -s if SCORERS[name].startswith("neg_") else s for name, s in scores.items()}


unseen = X.loc[holdout.index], y[holdout.index]
tested = {name: clone(models[name]).fit(*known) for name in (best, "baseline")}
scores = pd.DataFrame({name: measure(model) for name, model in tested.items()})
assert np.isfinite(scores.loc[METRIC]).all()
# %% regression
scores.loc["MAPE"] *= 1 if y.ne(0).all() else np.nan  # It has no meaning beside a zero.
PredictionErrorDisplay.from_estimator(tested[best], *unseen, kind="actual_vs_predicted")
# %% classification
ConfusionMatrixDisplay.from_estimator(tested[best], *unseen)
# %%
plt.title("The holdout")
plt.show()

model = clone(models[best]).fit(X, y)
assert len(model.predict(prepare(data.head()))) == len(data.head())
subject, split = slot[subject], slot[split]
found = (
    f"The best model of {subject} by cross-validated {METRIC} is the {best}. On a {split} of "
    f"{len(holdout):,} rows:\n{as_text(scores)}\n"
)
gain = scores.loc[METRIC, best] - scores.loc[METRIC, "baseline"]
if (-gain if SCORERS[METRIC].startswith("neg_") else gain) <= 0:
    found += "It does no better than the baseline, which looks at no column.\n"
# %% goals
goals = slot[goals]
found += "".join(
    f"The goal {text} is {'met' if met else 'MISSED'}.\n" for text, met in goals.items()
)
# %%
found += f"Left out, as they all but give the target away: {', '.join(leaks)}.\n" * bool(leaks)
found += f"`model` is fitted on all {len(X):,} rows: use model.predict(prepare(new_rows))."
