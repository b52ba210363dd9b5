import pickle
from pathlib import Path

# %% cloudpickle
import cloudpickle

# %% copy_in_joblib
from joblib.externals import cloudpickle  # cloudpickle itself is not installed

# %%


class Model:
    """Takes the table as it was loaded."""

    feature_names_in_ = np.array(slot[inputs], dtype=object)
    # %% filtered
    scope = slot[scope]
    # %% classification
    classes_ = CLASSES.to_numpy()
    # %%

    def __init__(self, blend):
        self.blend = blend

    # %% regression
    def predict(self, table):
        return self.blend.predict(slot[table])

    # %% intervals
    def predict_interval(self, table):
        """The lower and upper ends of a 90% interval."""
        return interval(self.predict(table))

    # %% classification
    def predict_proba(self, table):
        return self.blend.predict_proba(slot[table])

    def predict(self, table):
        return self.classes_[decide(self.predict_proba(table))]

    # %%


model = Model(clone(blend).fit(data, answers(data)))
Path(slot[file]).write_bytes(cloudpickle.dumps(model))
saved = pickle.loads(Path(slot[file]).read_bytes())
